import { Problem } from '@charter/contracts';
import { argumentChecker } from './arguments.ts';
import type { ActionDefinition, Args, Attempt, Connector, Outcome, PreparedCall } from './connector.ts';
import { hasEffect, permissionOf, suggestion } from './definitions/actions.ts';
import type { ActionSpec, ActionSpecs, Precondition } from './definitions/schema.ts';
import { fillJson, fillPermission, patternOf, templateNames, valueAt } from './definitions/template.ts';
import { answerOf, asFact, digestOf, pickFromTool } from './observation.ts';

const DEFAULT_TIMEOUT_SECONDS = 30;

export interface Action {
  definition: ActionDefinition;
  spec: ActionSpec;
  /** Milliseconds. */
  timeout: number;
}

/** What one kind of integration does with one set of checked arguments. */
export interface Binding {
  /** Where it spells them differently from the caller. */
  args?: Args;
  /** What fills the permission template, where that is not the arguments. */
  subject?: Args;
  /** Set where observing may change the permission. */
  provisional?: boolean;
  /** May reject only before anything is sent. */
  send(attempt: Attempt): Promise<Outcome>;
  observe?(): Promise<{ args: Args; observed: Record<string, string> }>;
  settle?: PreparedCall['settle'];
}

export type Bind = (args: Args, action: Action) => Binding | Promise<Binding>;

interface Entry extends Action {
  check(args: Args): Args;
}

export function toMilliseconds(timeout: number | string = DEFAULT_TIMEOUT_SECONDS): number {
  if (typeof timeout === 'number') return Math.ceil(timeout * 1000);
  return parseInt(timeout) * (timeout.endsWith('ms') ? 1 : timeout.endsWith('s') ? 1000 : 60_000);
}

function impliedInput(spec: ActionSpec): Record<string, unknown> {
  const names = templateNames(`${spec.request} ${spec.permission}`).map((name) => name.split('.')[0]!);
  const required = [...new Set(names)];
  return { type: 'object', properties: Object.fromEntries(required.map((name) => [name, {}])), required };
}

export function define(
  integration: string,
  name: string,
  spec: ActionSpec,
  tool?: Record<string, unknown>,
): ActionDefinition {
  const permission = permissionOf(integration, name, spec);
  const price = spec.price ?? 0;
  return {
    name,
    type:
      price > 0
        ? 'paid'
        : !spec.request && !tool && spec.permission?.startsWith('run:')
          ? 'compute'
          : 'integration',
    description: spec.description ?? spec.request ?? name,
    input: spec.input ?? impliedInput(spec),
    permission,
    pattern: patternOf(permission),
    effect: hasEffect(spec),
    price,
    digest: digestOf({ spec, tool }),
    ...(tool && { tool }),
  };
}

function notSent(error: unknown): Outcome {
  return { outcome: 'failed', reason: (error as Error).message };
}

/** A read changes nothing, so there is never any doubt to settle. */
function certain(outcome: Outcome): Outcome {
  return outcome.outcome === 'unknown' ? { ...outcome, outcome: 'failed' } : outcome;
}

export interface CatalogueSource {
  integration: string;
  specs: ActionSpecs;
  timeout: number | string | undefined;
  bind: Bind;
  tools?: ReadonlyMap<string, Record<string, unknown>>;
}

/** A fixed set of actions, and the steps from arguments to a prepared call that every kind shares. */
export class Catalogue {
  readonly definitions: readonly ActionDefinition[];
  readonly #entries = new Map<string, Entry>();
  readonly #integration: string;
  readonly #bind: Bind;

  constructor({ integration, specs, timeout, bind, tools }: CatalogueSource) {
    this.#integration = integration;
    this.#bind = bind;
    for (const [name, spec] of Object.entries(specs)) {
      const definition = define(integration, name, spec, tools?.get(name));
      const check = argumentChecker(definition.input);
      this.#entries.set(name, { definition, spec, check, timeout: toMilliseconds(spec.timeout ?? timeout) });
    }
    this.definitions = Array.from(this.#entries.values(), (entry) => entry.definition);
  }

  digestOf(action: string): string | undefined {
    return this.#entries.get(action)?.definition.digest;
  }

  async prepare(action: string, given: Args): Promise<PreparedCall> {
    const entry = this.#entries.get(action);
    if (!entry) {
      const hint = suggestion(action, [...this.#entries.keys()]);
      throw new Problem('not-found', `${this.#integration} has no action "${action}".${hint}`);
    }
    const { definition, spec, timeout } = entry;
    const checked = entry.check(given);
    const bound = this.#bind(checked, entry);
    const binding = 'send' in bound ? bound : await bound;
    const args = binding.args ?? checked;
    const call: PreparedCall = {
      definition,
      args,
      permission: fillPermission(definition.permission, binding.subject ?? args),
      timeout,
      send: (attempt) => binding.send(attempt).then(definition.effect ? undefined : certain, notSent),
    };
    if (binding.provisional) call.within = definition.pattern;
    if (binding.settle) call.settle = (attempt) => binding.settle!(attempt).catch(() => undefined);
    if (binding.observe) {
      call.observe = async () => {
        const { args: resolved, observed } = await binding.observe!();
        return { call: await this.prepare(action, resolved), observed };
      };
    } else if (spec.precondition) {
      call.observe = async () => ({ call, observed: await this.#observe(spec.precondition!, args) });
    }
    return call;
  }

  async #observe({ action, args, pick }: Precondition, values: Args): Promise<Record<string, string>> {
    const read = await this.prepare(action, fillJson(args ?? {}, values) as Args);
    const outcome = await read.send({ id: '', forbidden: async (asked) => asked.map(() => false) });
    const answer = answerOf(outcome, `the precondition "${action}"`);
    const value = read.definition.tool ? pickFromTool(answer, pick) : pick ? valueAt(answer, pick) : answer;
    if (value === undefined)
      throw new Problem(
        'upstream',
        `The answer of "${action}" has no "${pick}". Check the precondition's \`pick\`.`,
      );
    return { [pick ?? action]: asFact(value) };
  }
}

/** A connector whose actions never change. */
export function fixedConnector(source: CatalogueSource, release?: () => Promise<void>): Connector {
  const inFlight = new Set<Promise<unknown>>();
  let closing: Promise<void> | undefined;
  const catalogue = new Catalogue({
    ...source,
    async bind(args, action) {
      const binding = await source.bind(args, action);
      const send = (attempt: Attempt): Promise<Outcome> => {
        const sending = binding.send(attempt).finally(() => inFlight.delete(sending));
        inFlight.add(sending);
        return sending;
      };
      return { ...binding, send };
    },
  });
  return {
    actions: async () => catalogue.definitions,
    prepare: (action, args) => catalogue.prepare(action, args),
    close: () => (closing ??= Promise.allSettled(inFlight).then(() => release?.())),
  };
}
