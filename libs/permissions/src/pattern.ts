import { LIMITS, Problem } from '@charter/contracts';

/** The integration, the verb, then each segment of the resource. */
export type Parts = readonly string[];

export const ANY = '*';

/** Leading, doubled and trailing slashes are dropped, so that none is a way round a rule. */
export function split(text: string): string[] {
  const first = text.indexOf(':');
  const second = first < 0 ? -1 : text.indexOf(':', first + 1);
  if (second < 0) {
    const verb = text.slice(first + 1);
    return [first < 0 ? text : text.slice(0, first), verb, verb === ANY ? ANY : ''];
  }
  const parts = [text.slice(0, first), text.slice(first + 1, second)];
  let start = second + 1;
  while (start < text.length) {
    const slash = text.indexOf('/', start);
    const end = slash < 0 ? text.length : slash;
    if (end > start) parts.push(text.slice(start, end));
    start = end + 1;
  }
  if (parts.length === 2) parts.push('');
  return parts;
}

export function join(parts: Parts): string {
  return `${parts[0]}:${parts[1]}:${parts.slice(2).join('/') || '/'}`;
}

export function climbs(parts: Parts): boolean {
  return parts.includes('..') || parts.includes('.');
}

function parse(text: string, noun: string, shape: RegExp): Parts {
  if (text.length > LIMITS.patternLength)
    throw new Problem('invalid', `A ${noun} may have at most 4,096 characters.`);
  const refuse = (why: string): Problem =>
    new Problem('invalid', `${JSON.stringify(text)} is not a ${noun}: ${why}.`);
  if (/\p{Cc}/u.test(text)) throw refuse('it contains a control character');
  if (!shape.test(text)) {
    const example = /^[\w.-]+(:[\w.-]+)?:?$/.test(text)
      ? text.replace(/:?$/, ':*')
      : 'github:read:acme/api/*';
    throw refuse(`write integration:verb:resource, such as ${example}`);
  }
  const parts = split(text);
  if (climbs(parts)) throw refuse('write the path without "." and ".."');
  return parts;
}

/** Checks a concrete permission, in which `*` is an ordinary character. */
export function parsePermission(text: string): Parts {
  return parse(text, 'permission', /^[^\s:/]+:[^\s:/]+:./su);
}

/** Checks a pattern. `github:*` is short for `github:*:*`, and `*` for `*:*:*`. */
export function parsePattern(text: string): Parts {
  const parts = parse(text, 'permission pattern', /^(\*$|[^\s:/]+:(\*$|[^\s:/]+:\S(.*\S)?$))/su);
  const partial = parts.find((part) => part !== ANY && part.includes(ANY));
  if (partial !== undefined) {
    throw new Problem(
      'invalid',
      `${JSON.stringify(partial)} cannot be used in a pattern: * stands for a whole part or path segment, and a final * covers everything below. To match part of a name, use a "when" condition.`,
    );
  }
  return parts;
}

export function isOpen(pattern: Parts): boolean {
  return pattern[pattern.length - 1] === ANY;
}

/** Only `wide` has wildcards that match, so this serves for permissions as well as for patterns. */
export function includes(wide: Parts, narrow: Parts): boolean {
  if (isOpen(wide) ? narrow.length < wide.length : narrow.length !== wide.length) return false;
  return wide.every((part, index) => part === ANY || part === narrow[index]);
}

/** The pattern for exactly what both match. */
export function intersect(one: Parts, other: Parts): Parts | undefined {
  const [short, long] = one.length <= other.length ? [one, other] : [other, one];
  if (short.length < long.length && !isOpen(short)) return undefined;
  const both = [...long];
  for (const [index, part] of short.entries()) {
    if (both[index] === ANY) both[index] = part;
    else if (part !== ANY && part !== both[index]) return undefined;
  }
  return both;
}

/** As an `allow` matches: a final `*` needs at least one segment. */
export function matches(pattern: string, permission: string): boolean {
  const parts = split(permission);
  return !climbs(parts) && includes(split(pattern), parts);
}

/** Whether `wide` matches everything that `narrow` does. */
export function covers(wide: string, narrow: string): boolean {
  return includes(split(wide), split(narrow));
}

/** Whether some permission matches both. */
export function overlaps(one: string, other: string): boolean {
  return intersect(split(one), split(other)) !== undefined;
}
