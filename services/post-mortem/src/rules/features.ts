import type { Deed } from './runs.ts';

export type Value = string | number | boolean;

/** Something that a match can read of an action. */
export interface Feature {
  /** CEL for its value, such as `args.order.total` or `size(args.items)`. */
  cel: string;
  /** CEL that holds when it is there to be read. */
  present: string[];
  words: string;
}

/** A feature compared with a value. */
export interface Test {
  feature: Feature;
  operator: 'has' | '==' | '>=' | '<=';
  value: Value;
}

const DEEPEST = 3;
const MOST_FEATURES = 100;
/** Longer text is prose or a payload, which may have to be erased and does not belong in a rule. */
const LONGEST_VALUE = 64;
const NAME = /^(?!(?:in|true|false|null|constructor)$)[A-Za-z_]\w{0,63}$/;
const PLAIN = /^[\p{L}\p{N} _.,:/@+=-]*$/u;

/** Whether it can stand in a match, and in the words of a heuristic, as it is. */
function isQuotable(value: unknown): boolean {
  if (typeof value === 'string') return value.length <= LONGEST_VALUE && PLAIN.test(value);
  return typeof value !== 'number' || Math.abs(value) <= Number.MAX_SAFE_INTEGER;
}

/**
 * The features of an action, with their values. The time is not one: an outage makes an hour look guilty on any
 * split of the history.
 */
export function featuresOf({ args, agent, observed = {} }: Deed): [Feature, Value][] {
  const found: [Feature, Value][] = [[{ cel: 'agent', present: [], words: 'the agent' }, agent]];
  const walk = (fields: object, path: string[], present: string[]): void => {
    for (const [name, value] of Object.entries(fields) as [string, unknown][]) {
      if (!NAME.test(name) || value === null || found.length >= MOST_FEATURES) continue;
      const cel = [...path, name].join('.');
      const feature = { cel, present: [...present, `has(${cel})`], words: cel.replace(/^args\./, '') };
      if (Array.isArray(value))
        found.push([
          { ...feature, cel: `size(${cel})`, words: `the number of ${feature.words}` },
          value.length,
        ]);
      else if (typeof value === 'object') {
        if (path.length < DEEPEST) walk(value, [...path, name], feature.present);
      } else if (isQuotable(value)) found.push([feature, value as Value]);
    }
  };
  walk(args, ['args'], []);
  walk(observed, ['observed'], []);
  return found;
}

export function passes({ operator, value }: Test, actual: Value): boolean {
  if (operator === 'has') return true;
  if (operator === '==') return actual === value;
  return (
    typeof actual === 'number' && (operator === '>=' ? actual >= Number(value) : actual <= Number(value))
  );
}

/** With no action it is about any action that has these features. */
export function celOf(action: string | undefined, tests: readonly Test[]): string {
  const parts = tests.flatMap(({ feature, operator, value }) => [
    ...feature.present,
    ...(operator === 'has' ? [] : [`${feature.cel} ${operator} ${JSON.stringify(value)}`]),
  ]);
  return [...new Set([...(action ? [`action == ${JSON.stringify(action)}`] : []), ...parts])].join(' && ');
}

const SAID = { '==': 'is', '>=': 'is at least', '<=': 'is at most' };

export function wordsOf(action: string | undefined, tests: readonly Test[]): string {
  const clauses = tests.map(({ feature, operator, value }) =>
    operator === 'has'
      ? `${feature.words} is given`
      : `${feature.words} ${SAID[operator]} ${JSON.stringify(value)}`,
  );
  return [`about to run ${action ?? 'an action'}`, ...clauses].join(' and ');
}
