import { includes, intersect, join, parsePattern, type Parts, split } from './pattern.ts';
import { byId, isOverridden, type Link } from './profile.ts';
import { cite, DEFAULT_APPROVERS, isLive, requireApprovers, type Rule } from './rule.ts';

/** An unconditional `deny` that covers the whole pattern. */
function coveringDeny(chain: readonly Link[], pattern: Parts, now: number): Rule | undefined {
  return chain
    .flatMap(({ profile }) => profile?.covering(pattern) ?? [])
    .filter(({ rule, when }) => rule.mode === 'deny' && !when && isLive(rule, now))
    .sort(byId)[0]?.rule;
}

/** Drops repeats, and every pattern but `whole` if that is among them. */
function distinct(patterns: Parts[], whole: Parts): Parts[] {
  if (patterns.some((pattern) => includes(pattern, whole))) return [whole];
  return [...new Map(patterns.map((pattern) => [join(pattern), pattern])).values()];
}

function within(pattern: Parts, others: readonly Parts[]): Parts[] {
  const shared = others.map((other) => intersect(pattern, other)).filter((parts) => parts !== undefined);
  return distinct(shared, pattern);
}

/** The parts of a pattern that one link holds, whatever conditions say. */
function heldBy(link: Link, pattern: Parts, now: number, root: boolean, acting: boolean): Parts[] {
  const { filter, profile, granted = [] } = link;
  const allowed = (named: Parts): Parts[] => {
    if (!profile) return root ? [] : [named];
    const gives = ({ rule }: { rule: Rule }): boolean =>
      rule.mode !== 'deny' && isLive(rule, now) && (acting || rule.delegatable);
    if (profile.covering(named).some(gives)) return [named];
    const givers = profile.overlapping(named).filter(gives);
    return within(
      named,
      givers.map(({ parts }) => parts),
    );
  };
  const named = filter ? within(pattern, filter.overlapping(pattern)) : root ? [pattern] : [];
  const requested = acting
    ? granted.filter((rule) => isLive(rule, now)).map((rule) => split(rule.pattern))
    : [];
  return [...named.flatMap(allowed), ...within(pattern, requested)];
}

/** The parts of a pattern that the chain's last session holds, or with `delegating` can pass on. */
export function regions(chain: readonly Link[], pattern: Parts, now: number, delegating: boolean): Parts[] {
  let left = chain.length > 0 ? [pattern] : [];
  for (const [index, link] of chain.entries()) {
    const acting = !delegating && index === chain.length - 1;
    left = distinct(
      left.flatMap((region) => heldBy(link, region, now, index === 0, acting)),
      pattern,
    );
  }
  return left.filter((region) => !coveringDeny(chain, region, now));
}

/** Ignoring conditions, could anything under this pattern run, with or without approval? */
export function reach(
  chain: readonly Link[],
  pattern: string,
  now: number,
): 'possible' | 'forbidden' | 'unmatched' {
  const parts = split(pattern);
  if (coveringDeny(chain, parts, now)) return 'forbidden';
  return regions(chain, parts, now, false).length > 0 ? 'possible' : 'unmatched';
}

/** Why naming this pattern at spawn would give the new session nothing. Throws if it is no pattern. */
export function checkNaming(
  chain: readonly Link[],
  pattern: string,
  now: number,
  { delegating }: { delegating: boolean },
): string | undefined {
  const parts = parsePattern(pattern);
  const deny = coveringDeny(chain, parts, now);
  if (deny) return `${pattern} is denied by ${cite(deny)}.`;
  if (regions(chain, parts, now, delegating).length > 0) return undefined;
  if (!delegating) return `The agent's profile allows nothing under ${pattern}.`;
  return regions(chain, parts, now, false).length > 0
    ? `This session holds ${pattern}, but not as delegatable. Only a rule with "delegatable: true" can be passed on.`
    : `This session holds nothing under ${pattern}, so it cannot pass that on.`;
}

/** Who must approve a request by the chain's last session, or why nobody can. Throws if it is no pattern. */
export function requestApprovers(
  chain: readonly Link[],
  pattern: string,
  now: number,
): { approvers: string[][] } | { refused: string } {
  const parts = parsePattern(pattern);
  const deny = coveringDeny(chain, parts, now);
  if (deny)
    return { refused: `${pattern} is denied by ${cite(deny)}, and a request never overrides a deny.` };
  if (chain.length > 1 && regions(chain.slice(0, -1), parts, now, true).length === 0) {
    return { refused: `A parent session cannot pass on ${pattern}, and a request never overrides a parent.` };
  }
  const approvers = [[...DEFAULT_APPROVERS]];
  for (const entry of chain.at(-1)?.profile?.covering(parts).sort(byId) ?? []) {
    if (isLive(entry.rule, now) && isOverridden(entry, parts))
      requireApprovers(approvers, entry.rule.approvers);
  }
  return { approvers };
}
