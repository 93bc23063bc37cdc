import type { HarnessFacts } from '@charter/contracts';
import {
  forbids,
  intersect,
  join,
  judge,
  LOUDNESS,
  split,
  type Link,
  type Query,
  type Verdict,
} from '@charter/permissions';

function both(one: Verdict, other: Verdict): Verdict {
  if (one.decision === 'deny') return one;
  if (other.decision === 'deny') return other;
  const limits = one.limits.map((counted) => ({ ...counted }));
  for (const more of other.limits) {
    const same = limits.find(({ limit }) => limit.id === more.limit.id);
    // A sum is taken from the call's arguments, which its commands share. A count is of the commands.
    if (!same) limits.push(more);
    else if (more.limit.sum === undefined) same.amount += more.amount;
  }
  const approvers = [...one.approvers, ...other.approvers];
  return {
    ...(one.decision === 'auto' && other.decision === 'approve' ? other : one),
    approvers: [...new Map(approvers.map((list) => [list.join(), list])).values()],
    unless: [...new Set([...one.unless, ...other.unless])],
    limits,
    attention: LOUDNESS[other.attention] > LOUDNESS[one.attention] ? other.attention : one.attention,
  };
}

/** Judges a call that needs several permissions. The strictest answer wins, and every guard applies. */
export function judgeHarnessCall(chain: readonly Link[], query: Query, facts: HarnessFacts): Verdict {
  const denied = facts.mentions.filter((permission) => forbids(chain, permission, query.now, query.args));
  return [query.permission, ...facts.also, ...denied]
    .map((permission) => {
      const verdict = judge(chain, { ...query, permission });
      return verdict.decision === 'auto'
        ? verdict
        : { ...verdict, reason: `${permission}: ${verdict.reason}` };
    })
    .reduce(both);
}

/** What a search would look into that is not `auto`, although the folder as a whole may be. */
export function guardedWithin(
  chain: readonly Link[],
  query: Query,
  { searches = [] }: HarnessFacts,
): { permission: string; approvers: Verdict['approvers'] }[] {
  const parts = searches
    .map(split)
    .flatMap((folder) =>
      chain
        .flatMap(({ profile }) => profile?.overlapping(folder) ?? [])
        .map((entry) => intersect(folder, entry.parts)),
    );
  return [...new Set(parts.filter((part) => part !== undefined).map(join))].sort().flatMap((permission) => {
    const { decision, approvers } = judge(chain, { ...query, permission });
    return decision === 'auto' ? [] : [{ permission, approvers }];
  });
}
