import { Problem } from '@charter/contracts';
import { ANY } from './pattern.ts';

/** The integration under which a harness's own tools are judged. */
export const HARNESS = 'harness';

const RUN = `${HARNESS}:run:`;
const PLAIN_WORD = /^[\w.,:=@+~/-]{1,64}$/;
const MOST_WORDS = 24;
const OMITTED = '…';

/** Permissions are permanent facts, so a word that could be prose stays in the erasable arguments alone. */
function segmentOf(word: string): string {
  if (!PLAIN_WORD.test(word)) return OMITTED;
  return /^\.\.?$/.test(word) ? word.replaceAll('.', '%2E') : word.replaceAll('/', '%2F');
}

/** One segment for each word, so that no word can pose as two. */
export function commandPermission(words: readonly string[]): string {
  const segments = words.slice(0, MOST_WORDS).map(segmentOf);
  return RUN + [...segments, ...(words.length > MOST_WORDS ? [OMITTED] : [])].join('/');
}

/** Lets people write `harness:run:git log *` for `harness:run:git/log/*`. */
export function spellCommand(pattern: string): string {
  if (!pattern.startsWith(RUN) || !pattern.includes(' ')) return pattern;
  const words = pattern.slice(RUN.length).trim().split(/ +/);
  const unusable = words.find((word) => word !== ANY && !PLAIN_WORD.test(word));
  if (unusable !== undefined) {
    throw new Problem(
      'invalid',
      `${JSON.stringify(unusable)} cannot be a word of a command's pattern. Write * for a whole word, and match the rest with a "when" condition.`,
    );
  }
  return RUN + words.map((word) => (word === ANY ? word : segmentOf(word))).join('/');
}
