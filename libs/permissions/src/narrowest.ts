import { ANY, climbs, join, split, type Parts } from './pattern.ts';

/** So few permissions, each of them met again and again, are named one by one. */
const NAMED = 3;

/** Whether a pattern with this text matches this permission and no other. */
export function isExact(permission: string): boolean {
  return !/[*\p{Cc}]/u.test(permission) && permission === permission.trim() && !climbs(split(permission));
}

function widen(pattern: Parts, parts: Parts): Parts {
  const [short, long] = pattern.length <= parts.length ? [pattern, parts] : [parts, pattern];
  const both = short.map((part, index) => (part === long[index] ? part : ANY));
  return short.length === long.length ? both : both.with(-1, ANY);
}

/** The narrowest patterns that match all of these permissions, each of which `isExact`. */
export function narrowestOver(permissions: readonly string[]): string[] {
  const groups = Map.groupBy(permissions, (permission) => join(split(permission)));
  if (groups.size <= NAMED && groups.values().every(({ length }) => length > 1))
    return [...groups.keys()].sort();
  return [join([...groups.keys()].map((one): Parts => split(one)).reduce(widen))];
}
