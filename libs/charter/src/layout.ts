import { createHash } from 'node:crypto';
import type { Files } from './charter.ts';

export const CHARTER_FILE = 'charter.yaml';

/** The files that a charter may have without naming them, in any letter case, and how each is spelt. */
const PLACES: [RegExp, string][] = [
  [/^charter\.ya?ml$/i, CHARTER_FILE],
  [/^values\.md$/i, 'VALUES.md'],
  [/^heuristics\.md$/i, 'HEURISTICS.md'],
  [/^domains\/([^/]+)\/values\.md$/i, 'domains/$1/VALUES.md'],
  [/^agents\/([^/]+)\/soul\.md$/i, 'agents/$1/SOUL.md'],
  [/^agents\/([^/]+)\/identity\.md$/i, 'agents/$1/IDENTITY.md'],
  [/^skills\/([^/]+)\/skill\.md$/i, 'skills/$1/SKILL.md'],
  [/^tests\/([^/]+)\.ya?ml$/i, 'tests/$1.yaml'],
];

/** The folders that those places lie in. */
export const FOLDERS = /^((domains|agents|skills)(\/[^/]+)?|tests)$/i;

/** The standard spelling of a path that has a place in the layout. */
export function placeOf(path: string): string | undefined {
  const place = PLACES.find(([pattern]) => pattern.test(path));
  return place && path.replace(...place);
}

/** Stays inside the folder on every system, and away from hidden files such as `.env` and `.git`. */
export function isSafePath(path: string): boolean {
  return path.length <= 255 && path.split('/').every((part) => /^[^.\\:\p{Cc}][^\\:\p{Cc}]*$/u.test(part));
}

export const SAFE_PATH_ADVICE =
  'Use a relative path inside the charter folder, with forward slashes and no part that starts with a dot.';

export function digest(value: unknown): string {
  return createHash('sha256').update(JSON.stringify(value)).digest('hex');
}

/** The same for the same names and contents, in any order. */
export function hashFiles(files: Files): string {
  return digest(Object.entries(files).sort(([one], [other]) => (one < other ? -1 : 1)));
}
