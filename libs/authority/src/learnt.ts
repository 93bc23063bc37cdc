import { digestOf, type Heuristic } from '@charter/constitution';
import type { Edit, Event, Experiment } from '@charter/contracts';
import type { Control } from './control.ts';

/** A change to the charter that a reviewer accepted. */
export interface Accepted {
  workspace: string;
  summary: string;
  edits: Edit[];
  /** `patch`: it waits for a commit. `applied`: it holds, but no folder applied since has had it. */
  state: 'patch' | 'applied' | 'past';
}

/** The part of the control state that reviews and experiments change. */
export interface Learnt {
  readonly accepted: ReadonlyMap<string, Accepted>;
  /** Those that run. */
  readonly experiments: ReadonlyMap<string, Experiment>;
  /** The latest to have ended, oldest first. */
  readonly concluded: readonly Experiment[];
}

const CONCLUDED_KEPT = 50;

export function initialLearnt(): Learnt {
  return { accepted: new Map(), experiments: new Map(), concluded: [] };
}

function end(control: Control, ids: string[], ended: Experiment['ended']): Partial<Learnt> {
  const [over, running] = [[...control.concluded], new Map(control.experiments)];
  for (const id of ids) {
    const experiment = running.get(id);
    if (running.delete(id)) over.push({ ...experiment!, ended });
  }
  return { experiments: running, concluded: over.slice(-CONCLUDED_KEPT) };
}

/** `control` is as it stood before the event. */
export function learntBy(control: Control, event: Event): Partial<Learnt> | undefined {
  switch (event.type) {
    case 'proposal.settled': {
      const proposal = control.proposals.get(event.facts.id);
      if (!proposal || proposal.kind === 'tools' || event.facts.state !== 'accepted') return undefined;
      const { id, workspace, summary } = proposal;
      const edits = proposal.kind === 'charter' ? proposal.change.edits : [];
      const state = edits.length === 0 ? 'past' : control.charter.review === 'git' ? 'patch' : 'applied';
      return { accepted: new Map(control.accepted).set(id, { workspace, summary, edits, state }) };
    }
    case 'charter.applied': {
      if (event.causes?.some((cause) => control.accepted.has(cause))) return undefined;
      const past = (one: Accepted): Accepted =>
        one.state === 'applied' ? { ...one, state: 'past', edits: [] } : one;
      return { accepted: new Map(control.accepted.entries().map(([id, one]) => [id, past(one)])) };
    }
    case 'experiment.started': {
      const experiment = { ...event.facts, workspace: event.workspace, arms: {} };
      return { experiments: new Map(control.experiments).set(experiment.id, experiment) };
    }
    case 'experiment.enrolled': {
      const { id, session, arm } = event.facts;
      const experiment = control.experiments.get(id)!;
      const arms = { ...experiment.arms, [session]: arm };
      return { experiments: new Map(control.experiments).set(id, { ...experiment, arms }) };
    }
    case 'experiment.ended':
      return end(control, [event.facts.id], event.facts.why);
    case 'system.restored':
      return end(control, [...control.experiments.keys()], 'stopped');
    default:
      return undefined;
  }
}

export function isUnderTest(experiment: Experiment, heuristic: Heuristic, now: number): boolean {
  return (
    experiment.heuristic === heuristic.id && now < experiment.until && experiment.was === digestOf(heuristic)
  );
}

const remaining = new WeakMap<readonly Heuristic[], Map<string, readonly Heuristic[]>>();

/** The heuristics that bind a root session and its descendants: all, but for one whose trial it is in. */
export function heuristicsFor(control: Control, root: string | undefined, now: number): readonly Heuristic[] {
  const { heuristics } = control.charter.constitution;
  if (control.experiments.size === 0 || root === undefined) return heuristics;
  const trial = control.experiments.values().find(({ arms }) => arms[root] === 'trial');
  const suspended = trial && heuristics.find((heuristic) => isUnderTest(trial, heuristic, now));
  if (!suspended) return heuristics;
  // Matching keeps an index for each list, so the same list is handed out each time.
  const lists = remaining.get(heuristics) ?? remaining.set(heuristics, new Map()).get(heuristics)!;
  if (!lists.has(suspended.id))
    lists.set(suspended.id, heuristics.toSpliced(heuristics.indexOf(suspended), 1));
  return lists.get(suspended.id)!;
}
