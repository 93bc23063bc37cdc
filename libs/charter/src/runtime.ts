import { compileSchema, patternOf } from '@charter/connectors/definitions';
import { Problem } from '@charter/contracts';
import { compileCondition, compileValue, parsePattern, split } from '@charter/permissions';
import { Cron } from 'croner';
import { type Agent, mapTable, own } from './charter.ts';
import { suggest } from './fault.ts';
import { digest } from './layout.ts';
import { checkDistinct, claimsOf } from './names.ts';
import { attempt, type Scope } from './rules.ts';
import type { Runtime, Trigger, WrittenRuntime } from './schema/runtime.ts';
import { checkBeliefTest, checkSignalType, METRIC_VARIABLES, SIGNAL_VARIABLES } from './signal-types.ts';
import type { Path } from './source.ts';

function refuse(why: string): never {
  throw new Problem('invalid', why);
}

function checkSchedule(source: { cron: string; timezone: string }): void {
  let next: Date | null;
  try {
    next = new Cron(source.cron, { timezone: source.timezone }).nextRun(new Date(0));
  } catch (error) {
    refuse(`This schedule cannot be read: ${(error as Error).message}`);
  }
  if (!next) refuse('This schedule never comes due.');
}

function checkSubject(template: string | undefined): void {
  if (template !== undefined && !/^[\w.-]+:./.test(template))
    refuse('A subject starts with a namespace and a colon, such as deploy.service:{service}.');
}

function checkPermission({ vocabulary }: Scope, template: string): void {
  if (/^[^:]*(:[^:]*)?\{/.test(template))
    refuse("A signal may fill in a permission's resource, but not its integration or verb.");
  parsePattern(template.replace(/\{[^{}]+\}/g, 'x'));
  const pattern = template.includes('{') ? patternOf(template) : template;
  const miss = vocabulary.whyNever(split(vocabulary.spell(pattern)), false);
  if (miss) refuse(`This permission can never match: ${miss.cause}. ${miss.advice ?? ''}`.trim());
}

function checkAgent(
  agents: Record<string, Agent>,
  { agent: name, budget = 0 }: Omit<Trigger, 'terms'>,
): void {
  if (name === undefined) return;
  const agent = own(agents, name);
  if (!agent) refuse(`There is no agent "${name}". ${suggest(name, Object.keys(agents)) ?? ''}`.trim());
  if (budget > (agent.budget ?? Infinity))
    refuse(`A session of ${name} may have at most $${agent.budget}. Lower the trigger's budget.`);
}

/** Checks one workspace's sources, triggers, metrics and assumptions. */
export function resolveRuntime(
  scope: Scope,
  base: Path,
  written: WrittenRuntime,
  agents: Record<string, Agent>,
): Runtime {
  const { source } = scope;
  const sources = written.sources ?? {};
  type Check = (key: Path, check: () => unknown) => void;
  const checked = <Entry>(
    kind: string,
    table: Record<string, Entry> | null | undefined,
    checks: (entry: Entry, check: Check, name: string) => void,
  ): Record<string, Entry> => {
    const path = [...base, `${kind}s`];
    checkDistinct(source, claimsOf(kind, table, path));
    return mapTable(table, (entry, name) => {
      checks(entry, (key, check) => void attempt(source, [...path, name, ...key], check), name);
      return entry;
    });
  };
  const checkHearing = ({ on, when }: { on: string[]; when?: string }, check: Check): void => {
    for (const pattern of on) check(['on'], () => checkSignalType(sources, pattern));
    check(['when'], () => when && compileCondition(when, SIGNAL_VARIABLES));
  };

  const triggers = checked('trigger', written.triggers, (trigger, check) => {
    checkHearing(trigger, check);
    check(['subject'], () => checkSubject(trigger.subject));
    check(['agent'], () => checkAgent(agents, trigger));
    for (const [index, template] of trigger.permissions?.entries() ?? [])
      check(['permissions', index], () => checkPermission(scope, template));
  });
  const { notify } = written;
  if (notify) attempt(source, [...base, 'notify', 'digest'], () => checkSchedule(notify.digest));
  return {
    notify,
    sources: checked('source', sources, (entry, check) =>
      check(['cron'], () => 'cron' in entry && checkSchedule(entry)),
    ),
    signals: checked('signal', written.signals, ({ subject, schemas }, check, type) => {
      check([], () =>
        type.endsWith('*') ? refuse('Register one exact type, with no "*".') : checkSignalType(sources, type),
      );
      check(['subject'], () => checkSubject(subject));
      for (const [version, schema] of Object.entries(schemas ?? {}))
        check(['schemas', version], () => compileSchema(schema, 'This schema'));
    }),
    triggers: mapTable(triggers, (trigger) => {
      const { agent, permissions, observes, budget, timeout, authority } = trigger;
      return {
        ...trigger,
        terms: digest([agent, permissions, observes, budget, timeout, authority]).slice(0, 16),
      };
    }),
    metrics: checked('metric', written.metrics, (metric, check) => {
      checkHearing(metric, check);
      check(['value'], () => compileValue(metric.value, METRIC_VARIABLES, ['int', 'double']));
    }),
    assumptions: checked('assumption', written.assumptions, ({ tests }, check) => {
      for (const [index, test] of tests.entries())
        check(['tests', index], () => checkBeliefTest(sources, test));
    }),
  };
}
