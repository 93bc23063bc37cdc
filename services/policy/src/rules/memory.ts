import { assess, chainOf, ruleOn, type Actor, type Control } from '@charter/authority';
import { held, intersect, split, type Verdict } from '@charter/permissions';

type Verb = 'read' | 'write';

function caseOf(verb: Verb, scope: string, now: number): Parameters<typeof assess>[3] {
  return { permission: `memory:${verb}:${scope}`, args: {}, now, effect: verb === 'write', price: 0 };
}

/** Memory has no arguments to test, nothing to count and no queue to wait in, so only a plain `auto` allows it. */
function obstacleIn({ decision, reason, rule, limits }: Verdict): string | null {
  if (decision === 'deny') return reason;
  const plain = decision === 'auto' && !rule?.when && limits.length === 0;
  return plain ? null : `${reason} Memory needs a rule in mode auto, with no condition or limit.`;
}

/** Why a live session may not read or write a scope, if it may not. */
export function memoryObstacle(
  control: Control,
  workspace: string,
  line: readonly Actor[],
  { verb, scope, now }: { verb: Verb; scope: string; now: number },
): string | null {
  return obstacleIn(assess(control, workspace, line, caseOf(verb, scope, now)));
}

/**
 * Where a session's episode goes: a pattern that it could write, with `episodes` for each `*`, and if possible one
 * that it could read too. A root session that can only read leaves it there, as no agent worded its task. A pause
 * is no obstacle, as it is the runtime that writes.
 */
export function memoryHome(
  control: Control,
  workspace: string,
  line: readonly Actor[],
  now: number,
): string | null {
  const allows = (verb: Verb, scope: string): boolean =>
    !obstacleIn(ruleOn(control, workspace, line, caseOf(verb, scope, now)));
  const rules = held(chainOf(control, workspace, line), now);
  const scopesFor = (verb: Verb): string[] =>
    rules
      .flatMap(({ pattern }) => {
        const resource = intersect(split(pattern), ['memory', verb, '*'])?.slice(2);
        return resource
          ? [resource.map((segment) => (segment === '*' ? 'episodes' : segment)).join('/')]
          : [];
      })
      .filter((scope) => allows(verb, scope));
  const writable = scopesFor('write');
  const readable = line.length === 1 ? scopesFor('read') : [];
  return writable.find((scope) => allows('read', scope)) ?? writable[0] ?? readable[0] ?? null;
}
