import { Problem, type BeliefTest } from '@charter/contracts';
import { compileCondition } from '@charter/permissions';
import { own } from './charter.ts';
import { suggest } from './fault.ts';
import type { Runtime } from './schema/runtime.ts';

/** What each kind of CEL expression can read. */
export const SIGNAL_VARIABLES = ['data', 'signal'];
export const METRIC_VARIABLES = [...SIGNAL_VARIABLES, 'previous'];
export const TEST_VARIABLES = [...SIGNAL_VARIABLES, 'metrics'];

export const SIGNAL_TYPE = /^[\w.:/@+-]{1,300}$/;

function stemOf(pattern: string): string {
  return pattern.endsWith('.*') ? pattern.slice(0, -2) : pattern;
}

/** A type covers itself and those beneath it, so `github.issues` hears `github.issues.opened`. */
export function hears(on: readonly string[], type: string): boolean {
  return on.some((pattern) => `${type}.`.startsWith(`${stemOf(pattern)}.`));
}

/** Throws a `Problem` if no source could ever send such a signal. */
export function checkSignalType(sources: Runtime['sources'], pattern: string): void {
  const [name = ''] = pattern.split('.', 1);
  const source = own(sources, name);
  if (!source) {
    const advice = suggest(name, Object.keys(sources)) ?? 'Add one under "sources".';
    throw new Problem(
      'invalid',
      `A type starts with its source's name, and there is no source "${name}". ${advice}`,
    );
  }
  if (!SIGNAL_TYPE.test(stemOf(pattern)))
    throw new Problem(
      'invalid',
      `"${pattern}" is not a type of signal, such as ${name}.created or ${name}.*`,
    );
  if (source.kind === 'schedule' && !hears([pattern], `${name}.tick`))
    throw new Problem('invalid', `A schedule sends only ${name}.tick.`);
}

export function checkBeliefTest(sources: Runtime['sources'], { on, when, holds }: BeliefTest): void {
  for (const pattern of on) checkSignalType(sources, pattern);
  for (const condition of [when, holds]) if (condition) compileCondition(condition, TEST_VARIABLES);
}
