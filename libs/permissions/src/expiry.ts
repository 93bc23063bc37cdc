import { quorumOf, withoutQuorum } from '@charter/contracts';
import { includes } from './pattern.ts';
import { compileProfile, type Entry, isNarrower } from './profile.ts';
import { LOUDNESS, type Rule } from './rule.ts';

export interface Loosening {
  rule: Rule;
  /** The rule that would then allow more. Left out for a `deny`, whose end always opens the way to a request. */
  leaves?: Rule;
}

function outlives(rule: Rule, other: Rule): boolean {
  return (rule.expiresAt ?? Infinity) > (other.expiresAt ?? Infinity);
}

/** Whether `ending` holds back something that `lasting` would let through. */
function restrains(ending: Entry, lasting: Entry): boolean {
  const [{ rule }, { rule: other }] = [ending, lasting];
  const setAside = !ending.when && isNarrower(lasting, ending);
  const asks = rule.mode === 'approve' && !setAside;
  if (other.mode === 'approve') {
    const others = withoutQuorum([other.approvers])
      .flat()
      .some((role) => !rule.approvers.includes(role));
    return asks && (others || quorumOf([other.approvers]) < quorumOf([rule.approvers]));
  }
  return (
    asks ||
    rule.limit !== undefined ||
    (rule.unless !== undefined && rule.unless !== other.unless) ||
    LOUDNESS[rule.attention ?? 'silent'] > LOUDNESS[other.attention ?? 'silent']
  );
}

/** The rules of a profile whose expiry would allow more than is allowed before it. */
export function looseningExpiries(rules: readonly Rule[]): Loosening[] {
  if (rules.every(({ expiresAt }) => expiresAt === undefined)) return [];
  const profile = compileProfile(rules);
  return profile.overlapping(['*', '*', '*']).flatMap((ending): Loosening[] => {
    const { rule } = ending;
    if (rule.expiresAt === undefined) return [];
    if (rule.mode === 'deny') return [{ rule }];
    const lasting = profile.overlapping(ending.parts).filter((entry) => outlives(entry.rule, rule));
    const fences = lasting.filter(
      (entry) => entry.rule.mode !== 'auto' && !entry.when && includes(entry.parts, ending.parts),
    );
    const fenced = (entry: Entry): boolean =>
      fences.some(
        (fence) =>
          fence.rule.mode === 'deny' ||
          (entry.rule.mode === 'auto' ? !isNarrower(entry, fence) : !entry.when && isNarrower(fence, entry)),
      );
    const left = lasting.find(
      (entry) => entry.rule.mode !== 'deny' && restrains(ending, entry) && !fenced(entry),
    );
    return left ? [{ rule, leaves: left.rule }] : [];
  });
}
