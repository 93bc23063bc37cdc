import type { Charter } from '@charter/charter';
import { driftBetween } from '@charter/constitution';
import type { Drift, DriftChange } from '@charter/contracts';

function compare(
  kind: DriftChange['kind'],
  before: Map<string, string>,
  after: Map<string, string>,
): DriftChange[] {
  return [...new Set([...after.keys(), ...before.keys()])].flatMap((id): DriftChange[] => {
    const [then, now] = [before.get(id), after.get(id)];
    const change = then === undefined ? 'added' : now === undefined ? 'removed' : 'changed';
    return then === now ? [] : [{ kind, id, change, before: then, after: now, notes: [] }];
  });
}

/** A rule's id covers all that it says, so rules are compared by whose they are and what they cover. */
function rulesOf({ workspaces }: Charter): Map<string, string> {
  const rules = Object.entries(workspaces).flatMap(([workspace, { agents }]) =>
    Object.entries(agents).flatMap(([agent, { rules = [] }]) =>
      rules.map(({ pattern, mode, when, unless, limit, delegatable, approvers, expiresAt, attention }) => ({
        id: `${workspace}/${agent} ${pattern}`,
        terms: [
          mode,
          mode === 'approve' && `by ${approvers.join(' or ')}`,
          when && `when ${when}`,
          unless && `unless ${unless}`,
          limit && `up to ${limit.max} ${limit.sum ?? 'calls'} in ${limit.per / 3_600_000}h`,
          delegatable && 'delegatable',
          expiresAt && `until ${new Date(expiresAt).toISOString()}`,
          attention,
        ]
          .filter(Boolean)
          .join(', '),
      })),
    ),
  );
  const alike = Map.groupBy(rules, ({ id }) => id);
  return new Map(
    alike.entries().map(([id, some]) => [
      id,
      some
        .map(({ terms }) => terms)
        .sort()
        .join('; '),
    ]),
  );
}

function modelsOf({ models }: Charter): Map<string, string> {
  return new Map(
    Object.entries(models).map(([role, { provider, model }]) => [role, `${model} (${provider})`]),
  );
}

export function driftOf(before: Charter, after: Charter): Pick<Drift, 'files' | 'changes'> {
  const { files, changes } = driftBetween(before.constitution, after.constitution);
  const models = compare('model', modelsOf(before), modelsOf(after));
  return { files, changes: [...changes, ...models, ...compare('rule', rulesOf(before), rulesOf(after))] };
}
