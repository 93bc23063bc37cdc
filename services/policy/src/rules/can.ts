import { type Case, type Control, integrationIn } from '@charter/authority';
import { isReadingVerb } from '@charter/connectors/definitions';
import { integrationOf, Problem, toMicros } from '@charter/contracts';
import { matches, parsePermission, type Verdict } from '@charter/permissions';

const STRICTNESS = { auto: 0, approve: 1, deny: 2 };

/** `can` names a permission and a heuristic names an action, so each action that could ask for it is a case. */
export function casesFor(
  control: Control,
  workspace: string,
  { permission, action, args, now }: Pick<Case, 'permission' | 'action' | 'args' | 'now'>,
): Case[] {
  const name = integrationOf(permission);
  if (action !== undefined && !action.startsWith(`${name}:`))
    throw new Problem('invalid', `The action ${action} cannot ask for a permission of ${name}.`);
  const [, verb = '', tool] = parsePermission(permission);
  const call = { permission, args, now, effect: !isReadingVerb(verb), price: 0 };
  const cases = Object.entries(integrationIn(control.charter, workspace, name)?.actions ?? {})
    .filter(([each, { pattern }]) => (action ? action === `${name}:${each}` : matches(pattern, permission)))
    .map(([each, { effect, price }]) => ({
      ...call,
      action: `${name}:${each}`,
      effect,
      price: toMicros(price),
    }));
  return cases.length > 0 ? cases : [{ ...call, action: action ?? `${name}:${verb === 'call' ? tool : ''}` }];
}

export function strictestOf(verdicts: readonly Verdict[]): Verdict {
  return verdicts.reduce((one, other) =>
    STRICTNESS[other.decision] > STRICTNESS[one.decision] ? other : one,
  );
}
