import { stemmer } from 'stemmer';
import { SYNONYMS } from './synonyms.ts';
import { FRAMING_WORDS, FUNCTION_WORDS, IRREGULAR } from './words.ts';

const SPACELESS = String.raw`\p{scx=Han}\p{scx=Hiragana}\p{scx=Katakana}\p{sc=Hangul}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}`;
const LETTER = String.raw`[\p{L}\p{N}\p{M}]`;
const WORD = new RegExp(
  String.raw`([${LETTER}&&[${SPACELESS}]]+)|[${LETTER}--[${SPACELESS}]]+(?:(?:\+\+|#)(?!${LETTER}))?|\p{Extended_Pictographic}`,
  'gv',
);
const ASCII_WORD = /[a-z\d]+(?:(?:\+\+|#)(?![a-z\d]))?/gi;
/** Accents, and the vowel marks that Arabic and Hebrew may leave out. Other scripts' marks are part of the spelling. */
const OPTIONAL_MARKS = /[\u0300-\u036f\u0591-\u05c7\u064b-\u065f]/g;
const HUMP = /(?<=\p{Ll})(?=\p{Lu})|(?<=\p{Lu})(?=\p{Lu}\p{Ll}{2})/u;
const LONGEST_WORD = 64;
const MOST_QUERY_TERMS = 128;
const FRAMING_WEIGHT = 0.3;
/** People name what they want first, and then give details. */
const FADE_PER_TERM = 0.03;

/** Porter turns `deploy` into `deploi` but `deployment` into `deploy`, so the two endings are made one. */
function stem(word: string): string {
  return stemmer(IRREGULAR.get(word) ?? word).replace(/y$/, 'i');
}

const FRAMING = new Set(FRAMING_WORDS.map(stem));

const ALIKE = new Map<string, string[]>();
for (const group of SYNONYMS.map((words) => words.map(stem))) {
  for (const term of group) ALIKE.set(term, [...(ALIKE.get(term) ?? []), ...group]);
}

export function synonymsOf(term: string): readonly string[] {
  return ALIKE.get(term) ?? [];
}

/** In lower case and without accents. `readFile` is itself and both halves. Scripts without spaces give letters and pairs. */
export function wordsOf(text: string): string[] {
  const ascii = !/\P{ASCII}/u.test(text);
  const plain = ascii ? text : text.normalize('NFKD').replace(OPTIONAL_MARKS, '').normalize('NFC');
  const words: string[] = [];
  for (const [word, run] of plain.matchAll(ascii ? ASCII_WORD : WORD)) {
    if (run) {
      let previous = '';
      for (const letter of run) {
        if (previous) words.push(previous + letter);
        if (letter === run || /\p{sc=Han}/u.test(letter)) words.push(letter);
        previous = letter;
      }
      continue;
    }
    const lower = word.toLowerCase();
    words.push((ascii ? lower : lower.replaceAll('ß', 'ss')).slice(0, LONGEST_WORD));
    const parts = lower === word || word.length > LONGEST_WORD ? [] : word.split(HUMP);
    if (parts.length > 1) words.push(...parts.map((part) => part.toLowerCase()));
  }
  return words;
}

/** What a text is indexed under, in order. One with nothing but function words keeps those. */
export function termsOf(text: string): string[] {
  const words = wordsOf(text);
  const telling = words.filter((word) => !FUNCTION_WORDS.has(word));
  return (telling.length > 0 ? telling : words).map(stem);
}

/** The weight of each term. */
export type Query = ReadonlyMap<string, number>;

/** No character has a meaning of its own, so any text is a valid query. */
export function queryOf(text: string): Query {
  const query = new Map<string, number>();
  for (const term of termsOf(text)) {
    if (query.size === MOST_QUERY_TERMS) break;
    const weight = (FRAMING.has(term) ? FRAMING_WEIGHT : 1) / (1 + FADE_PER_TERM * query.size);
    query.set(term, Math.hypot(query.get(term) ?? 0, weight));
  }
  return query;
}
