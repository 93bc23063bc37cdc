import { digestOf, type Heuristic } from '@charter/constitution';
import type { Edit, Experiment, ExperimentEnd, ExperimentView } from '@charter/contracts';
import { difference, rounded } from './statistics.ts';

/** A heuristic is retired only if doing without it is shown to add less than this to the rate of failure. */
const MARGIN = 0.2;

/** `ok` says, of each root session that has an outcome, whether all of its outcomes were good. */
export function viewOf(experiment: Experiment, ok: ReadonlyMap<string, boolean>): ExperimentView {
  const [trial, control] = (['trial', 'control'] as const).map((arm) => {
    const results = Object.entries(experiment.arms).flatMap(([root, its]) =>
      its === arm ? [ok.get(root)] : [],
    );
    const count = (result: boolean): number => results.filter((one) => one === result).length;
    return { sessions: results.length, failed: count(false), ok: count(true) };
  }) as [ExperimentView['trial'], ExperimentView['control']];
  const side = (arm: typeof trial): { total: number; flagged: number } => ({
    total: arm.failed + arm.ok,
    flagged: arm.failed,
  });
  return {
    id: experiment.id,
    heuristic: experiment.heuristic,
    state: experiment.ended ?? 'running',
    until: new Date(experiment.until).toISOString(),
    trial,
    control,
    difference: rounded(difference(side(trial), side(control))),
  };
}

export function endOf(
  experiment: Experiment,
  { trial, control }: ExperimentView,
  now: number,
): ExperimentEnd | undefined {
  const rate = ({ failed, ok }: typeof trial): number => failed && failed / (failed + ok);
  if (trial.failed >= experiment.harm && rate(trial) > rate(control)) return 'harm';
  if (trial.failed + trial.ok + control.failed + control.ok >= experiment.sample) return 'complete';
  return now >= experiment.until ? 'time' : undefined;
}

export interface Verdict {
  verdict: 'keep' | 'amend' | 'retire';
  summary: string;
  edits: Edit[];
}

export function verdictOn(heuristic: Heuristic, view: ExperimentView): Verdict {
  const { id, text, priority, scope, match, effect, provenance } = heuristic;
  const { trial, control, state } = view;
  const [low = -1, high = 1] = view.difference;
  const was = digestOf(heuristic);
  const counts = `${trial.failed} of ${trial.failed + trial.ok} failed without it, and ${control.failed} of ${control.failed + control.ok} with it`;
  const harmful = state === 'harm' || low > 0;
  if (!harmful && high < MARGIN)
    return { verdict: 'retire', summary: `Retire ${id}: ${counts}`, edits: [{ op: 'remove', id, was }] };
  if (harmful && effect === 'deny' && trial.ok > 2 * trial.failed) {
    const amended = {
      id,
      text,
      priority,
      scope,
      match,
      effect: 'approve' as const,
      provenance: [provenance, `amended after ${view.id}`].filter(Boolean).join('; '),
    };
    const summary = `Amend ${id} to ask a person, as most of what it denies goes well: ${counts}`;
    return { verdict: 'amend', summary, edits: [{ op: 'replace', id, was, heuristic: amended }] };
  }
  const because =
    state === 'harm'
      ? 'the experiment stopped on harm'
      : harmful
        ? 'it prevents failures'
        : 'the evidence is too weak to drop it';
  return { verdict: 'keep', summary: `Keep ${id}, as ${because}: ${counts}`, edits: [] };
}
