/** What can move the cursor, hide text or reorder it; and blanks that pass for a space or for nothing. */
const DECEPTIVE = /(?! )[\p{Cc}\p{Cf}\p{Cs}\p{Z}\p{Default_Ignorable_Code_Point}\u2800]/gu;
const SHORT: Record<string, string> = { '\n': '\\n', '\r': '\\r', '\t': '\\t' };

/** In JSON's own notation, so that escaped JSON still parses to the same value. */
function escape(character: string): string {
  return (
    SHORT[character] ??
    character.replace(/[^]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`)
  );
}

/** For a value set among others, where a line break could forge the next one. */
export function oneLine(text: string): string {
  return text.replace(DECEPTIVE, escape);
}

/** Keeps line breaks and tabs. */
export function visible(text: string): string {
  return text
    .replaceAll('\r\n', '\n')
    .replace(DECEPTIVE, (character) => ('\n\t'.includes(character) ? character : escape(character)));
}
