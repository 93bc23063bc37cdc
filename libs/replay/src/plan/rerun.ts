import {
  agentOf,
  assess,
  chainOf,
  evolveTallies,
  fits,
  initialTallies,
  isTrigger,
  lineage,
  maySpawn,
  rootFacts,
  underDemotions,
  type Actor,
  type Case,
  type Control,
  type Session,
  type Tree,
} from '@charter/authority';
import type { Charter } from '@charter/charter';
import { toMicros, type Event, type Micros } from '@charter/contracts';
import { checkNaming, type Decision, type Verdict } from '@charter/permissions';
import type { DecidedAction } from '../decisions.ts';

export type Answer = Pick<Verdict, 'decision' | 'reason' | 'limits'>;

/** How a session would have differed. */
interface Terms {
  refusal?: string;
  budget: Micros | null;
  /** What it would have spent beyond what it did. */
  extra: Micros;
}

/**
 * History as it would have gone under one charter, with budgets and limits of its own. People decide as they did,
 * and approve whatever ran before.
 */
export class Rerun {
  private readonly charter: Charter;
  private readonly charters = new WeakMap<Control['demotions'], Charter>();
  private readonly controls = new WeakMap<Control, Control>();
  private readonly terms = new WeakMap<Session, Terms>();
  private readonly tallies = initialTallies();
  /** Open actions whose real charges would not have been made. */
  private readonly uncharged = new Map<string, Session[]>();

  constructor(charter: Charter) {
    this.charter = charter;
  }

  /** Call it once the event is folded. `real` is the control state that the session started under. */
  started({ facts, workspace, at }: Event<'session.started'>, tree: Tree, real: Control): void {
    const control = this.controlFor(real);
    const line = lineage(tree, facts.session);
    const { agent, parent, permissions = [] } = facts;
    const [was, is] = [real, control].map((one) => {
      const dollars = agentOf(one, workspace, agent)?.budget;
      return dollars === undefined ? null : toMicros(dollars);
    }) as [Micros | null, Micros | null];
    const budget = facts.budget === was ? is : facts.budget;
    const { owner } = rootFacts(tree);
    const holders = chainOf(control, workspace, parent ? line.slice(0, -1) : [{ agent }]);
    let refusal: string | undefined;
    if (!agentOf(control, workspace, agent)) refusal = `The charter has no agent ${agent}.`;
    else if (!parent && !isTrigger(owner) && !maySpawn(control, owner, workspace, agent))
      refusal = `${owner} may not spawn ${agent}.`;
    else if (!facts.trigger) {
      if ((budget ?? 0) > (is ?? Infinity))
        refusal = `Its budget is more than a session of ${agent} may have.`;
      for (const pattern of permissions)
        refusal ??= checkNaming(holders, pattern, at, { delegating: !!parent });
    }
    if (refusal || budget !== facts.budget) this.terms.set(line.at(-1)!, { refusal, budget, extra: 0 });
  }

  /** Changes nothing. Follow it with `settle`. */
  decide({ event, control: real, line, inputs }: DecidedAction, args: Case['args']): Answer {
    const control = this.controlFor(real);
    const actors: Actor[] = [];
    for (const session of line) {
      const terms = this.terms.get(session);
      if (terms?.refusal)
        return { decision: 'deny', reason: `Its session would not start. ${terms.refusal}`, limits: [] };
      actors.push(terms ? { ...session, budget: terms.budget, spent: session.spent + terms.extra } : session);
    }
    const call = { ...inputs, args, overLimit: false };
    const verdict = assess(control, event.workspace, actors, call);
    const fit =
      verdict.decision !== 'auto' ||
      verdict.limits.every(({ limit, amount }) =>
        fits(this.tallies, { limit: limit.id, amount, per: limit.per }, limit.max, event.at),
      );
    return fit ? verdict : assess(control, event.workspace, actors, { ...call, overLimit: true });
  }

  /** Counts what the action would have used. */
  settle({ event, line, decision: from }: DecidedAction, to: Decision, limits: Answer['limits']): void {
    const { id, price } = event.facts;
    if (event.type === 'action.shadowed') return;
    if (to === 'auto' && limits.length > 0) {
      const usage = limits.map(({ limit, amount }) => ({ limit: limit.id, amount, per: limit.per }));
      evolveTallies(this.tallies, { type: 'limit.used', at: event.at, facts: { claim: '', usage } } as Event);
    }
    if (price === 0 || to === from || to === 'approve') return;
    if (to === 'auto') this.charge(line, price);
    if (from !== 'deny') this.uncharged.set(id, line);
  }

  /** Folds an event with `fold`, and takes back what that charges for an action that was settled otherwise. */
  across({ facts }: Event, tree: Tree | undefined, fold: () => void): void {
    if (this.uncharged.size === 0) return fold();
    const { id, about = id } = facts as { id?: string; about?: string };
    const line = this.uncharged.get(about ?? '');
    if (!line) return fold();
    const before = line[0]!.spent;
    fold();
    this.charge(line, before - line[0]!.spent);
    if (!tree?.actions.has(about!)) this.uncharged.delete(about!);
  }

  private charge(line: readonly Session[], amount: Micros): void {
    for (const session of line) {
      const terms = this.terms.get(session) ?? { budget: session.budget, extra: 0 };
      terms.extra += amount;
      this.terms.set(session, terms);
    }
  }

  /** Pauses, broken assumptions, experiments and demotions stay as they were at the time. */
  private controlFor(real: Control): Control {
    let control = this.controls.get(real);
    if (control) return control;
    const charter = this.charters.get(real.demotions) ?? underDemotions(this.charter, real.demotions);
    this.charters.set(real.demotions, charter);
    this.controls.set(real, (control = { ...real, charter }));
    return control;
  }
}
