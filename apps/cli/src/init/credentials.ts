const CREDENTIAL_NAME =
  /key|token|secret|passw|pwd|auth|credential|cookie|(^|[\W_])(pass|pw|pat|pin|dsn)($|[\W_])/i;
const SETTING_NAME =
  /(^|[_-])(env|level|region|zone|mode|dirs?|directory|directories|folder|root|home|file|host|port|user|username|email|database|db|name|profile|project|lang|tz|timezone|format|transport|timeout|version|toolsets|accept|type|agent|encoding|url|uri|endpoint)$|path$/i;
/** A URL with a login or a query, an assignment to something like a key, or a long run of letters and digits. */
const CREDENTIAL_SHAPE =
  /:\/\/[^/\s]*@|:\/\/\S*\?|(key|token|secret|passw\w*|pwd|authorization)["']?\s*[=:]\s*\S|\b(?=[\w-]*\d)(?=[\w-]*[a-z])(\w{24}|[\da-f]{8}-[\da-f-]{27})|\b(sk|xox[a-z]|glpat)-[\w-]{10}/i;

export function namesCredential(name: string): boolean {
  return CREDENTIAL_NAME.test(name);
}

export function holdsCredential(value: string): boolean {
  return CREDENTIAL_SHAPE.test(value);
}

/**
 * Whether a variable or header is plainly no credential. Anything in doubt is one. A setting cannot be kept as a
 * secret, because every call that mentioned that folder or that word would then be refused.
 */
export function isSetting(name: string, value: string): boolean {
  if (/^(true|false|)$/i.test(value)) return true;
  if (holdsCredential(value)) return false;
  if (namesCredential(name)) return /(file|path|dir|credentials)$/i.test(name) && /^[/~.]/.test(value);
  return SETTING_NAME.test(name) || /^\d{1,3}$/.test(value);
}
