import { Problem } from '@charter/contracts';
import * as fc from 'fast-check';

/** FUZZ_SEED and FUZZ_TIMES make a longer search than the one that CI repeats. */
export const runs = (count: number) => ({
  seed: Number(process.env.FUZZ_SEED ?? 2027),
  numRuns: count * Number(process.env.FUZZ_TIMES ?? 1),
});

export const AWKWARD = [
  '',
  ' ',
  '\t',
  '\n',
  '\r\n',
  '\0',
  '\u00A0',
  '\u2028',
  '\u202E',
  '\uFEFF',
  '\uD800',
  'é',
  'e\u0301',
  '😀',
  '\\',
  '"',
  "'",
  '__proto__',
  'constructor',
];

/** Text put together from a language's own pieces, which gets much further into a parser than noise does. */
export const soup = (pieces: string[], maxLength = 12) =>
  fc.array(fc.constantFrom(...pieces), { maxLength, size: 'max' }).map((some) => some.join(''));

/** A sound text with a few stretches replaced. */
export function damaged(text: string, pieces: string[]) {
  const place = fc.noBias(fc.nat(text.length));
  const edit = fc.tuple(place, fc.constantFrom(0, 0, 1, 2, 10, 60), soup([...pieces, ...AWKWARD], 2));
  return fc
    .array(edit, { minLength: 1, maxLength: 3 })
    .map((edits) =>
      edits.reduce((sofar, [at, cut, put]) => sofar.slice(0, at) + put + sofar.slice(at + cut), text),
    );
}

const pathsIn = (value): string[][] =>
  typeof value === 'object' && value !== null
    ? Object.entries(value).flatMap(([key, inner]) => [
        [key],
        ...pathsIn(inner).map((path) => [key, ...path]),
      ])
    : [];

/** A sound value with one member removed, or replaced by any JSON. */
export function misshapen(value: object) {
  const other = fc.oneof(
    fc.constantFrom(undefined, null, [], {}, -1, 1e300, true, ...AWKWARD),
    fc.jsonValue({ maxDepth: 2 }),
  );
  return fc.tuple(fc.noBias(fc.constantFrom(...pathsIn(value))), other).map(([path, put]) => {
    const copy = JSON.parse(JSON.stringify(value));
    path.slice(0, -1).reduce((at, key) => at[key], copy)[path.at(-1)!] = put;
    return JSON.parse(JSON.stringify(copy));
  });
}

/** The result, or nothing for a refusal that is the caller's fault. Any other error is a crash. */
export function unlessRefused<Result>(work: () => Result): Result | undefined {
  try {
    return work();
  } catch (error) {
    if (error instanceof Problem && error.status < 500) return undefined;
    throw error;
  }
}
