import { suggest } from './fault.ts';
import type { Path, Source } from './source.ts';

export interface Claim {
  /** Two claims with the same key collide. */
  key: string;
  /** Such as `the member "alice"`. */
  what: string;
  path: Path;
}

/** Names that differ only in letter case are one name to people, and to many file systems. */
export function claimsOf(kind: string, table: object | null | undefined, path: Path): Claim[] {
  return Object.keys(table ?? {}).map((name) => ({
    key: name.toLowerCase(),
    what: `the ${kind} "${name}"`,
    path: [...path, name],
  }));
}

export function checkDistinct(
  source: Source,
  claims: readonly Claim[],
  advice = 'Rename one of them.',
): void {
  const first = new Map<string, Claim>();
  for (const claim of claims) {
    const earlier = first.get(claim.key);
    if (!earlier) first.set(claim.key, claim);
    else source.fault(claim.path, `T${claim.what.slice(1)} collides with ${earlier.what}.`, advice);
  }
}

/** Records a fault for each name in a list that is not a known one. */
export function checkKnown(
  source: Source,
  path: Path,
  kind: string,
  names: readonly string[],
  known: readonly string[],
): void {
  for (const [index, name] of names.entries()) {
    if (source.full || known.includes(name)) continue;
    const advice =
      suggest(name, known) ?? `The charter has no ${kind} yet. Add this one, or remove the name.`;
    source.fault([...path, index], `There is no ${kind} "${name}".`, advice);
  }
}
