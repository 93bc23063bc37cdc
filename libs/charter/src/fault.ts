import { distance } from 'fastest-levenshtein';

export interface Fault {
  file: string;
  line: number;
  column?: number;
  message: string;
  suggestion?: string;
}

const SHOWN = 50;
const LISTED = 12;

/** Names come from the file, so they must not be able to steer a terminal. */
function printable(text: string): string {
  return text.replace(/[\p{Cc}\p{Cf}]/gu, (character) => `\\u{${character.codePointAt(0)?.toString(16)}}`);
}

/** One fault a line, in the `file:line:column` form that editors follow, with its suggestion beneath. */
export function formatFaults(faults: readonly Fault[]): string {
  const lines = faults.slice(0, SHOWN).flatMap(({ file, line, column, message, suggestion }) => {
    const said = `${file}:${line}${column === undefined ? '' : `:${column}`}: ${message}`;
    return suggestion === undefined ? [said] : [said, `  ${suggestion}`];
  });
  if (faults.length > SHOWN) lines.push('There are more faults. Mend these, then check again.');
  return lines.map(printable).join('\n');
}

/** The known word that this one is most likely a slip for. */
export function nearest(word: string, known: readonly string[]): string | undefined {
  const typed = word.slice(0, 200).toLowerCase();
  let best: string | undefined;
  let least = Math.max(2, Math.floor(typed.length / 3)) + 1;
  for (const candidate of known) {
    const apart = distance(typed, candidate.toLowerCase());
    if (apart < least && apart < candidate.length) [best, least] = [candidate, apart];
  }
  return best;
}

export function suggest(word: string, known: readonly string[]): string | undefined {
  const near = nearest(word, known);
  if (near !== undefined) return `Did you mean "${near}"?`;
  if (known.length === 0) return undefined;
  return `Use one of: ${known.slice(0, LISTED).join(', ')}${known.length > LISTED ? ', and others' : ''}.`;
}
