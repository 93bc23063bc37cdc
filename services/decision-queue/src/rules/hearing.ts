import {
  fillSubject,
  hears,
  METRIC_VARIABLES,
  templateValues,
  TEST_VARIABLES,
  type Metric,
  type Trigger,
} from '@charter/charter';
import { fillPermission, fillText, templateNames, valueAt } from '@charter/connectors/definitions';
import { Problem, type BeliefTest, type ContentOf, type Event } from '@charter/contracts';
import { compileCondition, compileValue, type Condition, type Formula } from '@charter/permissions';
import { LRUCache } from 'lru-cache';
import { iso } from './paging.ts';

const LONGEST_TASK = 100_000;

/** What expressions and templates see of a signal. */
export interface Heard {
  data: unknown;
  signal: { id: string; type: string; subject: string } & Record<string, unknown>;
}

// The charter has already checked which variables each may read.
const conditions = new LRUCache<string, Condition>({
  max: 10_000,
  memoMethod: (source) => compileCondition(source, TEST_VARIABLES),
});
const formulas = new LRUCache<string, Formula>({
  max: 10_000,
  memoMethod: (source) => compileValue(source, METRIC_VARIABLES),
});

function holds(condition: string | undefined, context: object): boolean | undefined {
  return condition === undefined ? true : conditions.memo(condition)(context);
}

export function heardOf(
  { facts, at }: Event<'signal.received'>,
  content: ContentOf<'signal.received'>,
): Heard {
  const { id, type, source, subject, version } = facts;
  const signal = {
    id,
    type,
    source,
    subject,
    version: version ?? 0,
    at: iso(at),
    attributes: content.attributes ?? {},
  };
  return { data: content.data, signal };
}

/** The values that a trigger's terms take from a signal. Throws a `Problem` for one that would widen them. */
export function permissionValues(
  { permissions = [], observes }: Trigger,
  { data, signal }: Heard,
): Record<string, unknown> {
  const templates = [...permissions, ...Object.values(observes ?? {})];
  const all = templateValues(data, signal);
  const values = Object.fromEntries(
    templates.flatMap(templateNames).map((name) => [name, valueAt(all, name)]),
  );
  for (const template of templates) fillPermission(template, values);
  return values;
}

/** The work that a trigger makes of a signal that it hears, if any. A failure never quotes the signal. */
export function workFrom(
  trigger: Trigger,
  heard: Heard,
): { subject: string; task: string } | { failure: string } | undefined {
  const wanted = holds(trigger.when, heard);
  if (wanted === undefined)
    return { failure: 'Its condition cannot be evaluated. Test for optional fields with has().' };
  if (!wanted) return undefined;
  const values = templateValues(heard.data, heard.signal);
  try {
    permissionValues(trigger, heard);
    return {
      subject: trigger.subject === undefined ? heard.signal.subject : fillSubject(trigger.subject, values),
      task: fillText(trigger.task, values).slice(0, LONGEST_TASK),
    };
  } catch (error) {
    if (!(error instanceof Problem)) throw error;
    return { failure: error.message };
  }
}

/** A metric keeps its value unless the signal gives it a number. */
export function measure({ when, value }: Metric, heard: Heard, previous: number): number | undefined {
  const next = holds(when, heard) ? formulas.memo(value)({ ...heard, previous }) : undefined;
  return typeof next === 'number' && Number.isFinite(next) ? next : undefined;
}

/** Whether a belief survives a signal, or undefined if the signal has no bearing on it. Doubt breaks it. */
export function survives(
  tests: readonly BeliefTest[],
  heard: Heard,
  metrics: Record<string, number>,
): boolean | undefined {
  const context = { ...heard, metrics };
  const bearing = tests.filter(
    ({ on, when }) => hears(on, heard.signal.type) && holds(when, context) !== false,
  );
  if (bearing.length === 0) return undefined;
  return bearing.every((test) => test.holds !== undefined && holds(test.holds, context) === true);
}
