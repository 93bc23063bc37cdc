/** Safe to paste into a shell, whatever an integration's author put in the text. */
function quoted(text: string): string {
  return `'${text.replaceAll("'", `'\\''`)}'`;
}

export const NOT_CONNECTED = 'integration not connected';

export function lacksSecret(secret: string): string {
  return `secret ${secret} not set: charter secret set ${secret}`;
}

export function lacksPermission(pattern: string, denied: boolean): string {
  return denied
    ? `permission ${pattern}, which the charter denies`
    : `permission: charter request ${quoted(pattern)} --reason WHY`;
}
