import { agentOf, isUnderTest, type Control, type OpenProposal } from '@charter/authority';
import { digestOf, firingOn } from '@charter/constitution';
import {
  asKind,
  byService,
  Problem,
  type Attribution,
  type CallRequest,
  type Draft,
  type ExperimentEnd,
  type ExperimentTerms,
} from '@charter/contracts';
import { checkAgent } from './administration.ts';

/** Terms can name nothing but a heuristic, so no value or permission can be suspended. */
export function checkExperiment(control: Control, workspace: string, terms: ExperimentTerms): void {
  const { review, constitution } = control.charter;
  if (review === 'git')
    throw new Problem(
      'conflict',
      'Under `review: git` only `apply` changes anything, so no heuristic can be suspended.',
    );
  const heuristic = constitution.heuristics.find(({ id }) => id === terms.heuristic);
  if (!heuristic?.effect || digestOf(heuristic) !== terms.was)
    throw new Problem(
      'conflict',
      `${terms.heuristic} is no longer the heuristic that this experiment was for.`,
    );
  if (terms.agent !== undefined) checkAgent(control, workspace, terms.agent);
  const rival = control.experiments
    .values()
    .find((one) => one.workspace === workspace && one.heuristic === heuristic.id);
  if (rival) throw new Problem('conflict', `${rival.id} is already testing ${heuristic.id}.`);
}

export function started(
  control: Control,
  { id, workspace, change }: Extract<OpenProposal, { kind: 'experiment' }>,
  by: Attribution,
  now: number,
): Draft {
  checkExperiment(control, workspace, change);
  const facts = { ...change, id: asKind('exp', id), until: now + change.lasts };
  return { type: 'experiment.started', by, causes: [id], facts };
}

/** A root session, and the agent in its tree that is calling. */
export interface Candidate {
  workspace: string;
  root: string;
  rootAgent: string;
  agent: string;
}

/**
 * A root session joins an experiment when the heuristic first fires on it, and joins one at most. The arms are
 * filled in pairs, and `coin` says which of a pair goes first.
 */
export function decideEnrolment(
  control: Control,
  { workspace, root, rootAgent, agent }: Candidate,
  { call, args }: CallRequest,
  now: number,
  coin: boolean,
): Draft[] {
  const experiments = [...control.experiments.values()];
  if (experiments.some(({ arms }) => root in arms)) return [];
  const { action, permission, effect, price, observed } = call;
  const domain = agentOf(control, workspace, agent)?.domain;
  const occasion = { action, permission, effect, price, observed, args, agent, domain, workspace, at: now };
  const firings = firingOn(control.charter.constitution.heuristics, occasion);
  const experiment = experiments.find(
    (one) =>
      one.workspace === workspace &&
      (one.agent ?? rootAgent) === rootAgent &&
      Object.keys(one.arms).length < one.sample &&
      firings.some(({ heuristic, doubt }) => !doubt && isUnderTest(one, heuristic, now)),
  );
  if (!experiment) return [];
  const arms = Object.values(experiment.arms);
  const lead = 2 * arms.filter((arm) => arm === 'trial').length - arms.length;
  const arm = (lead === 0 ? coin : lead < 0) ? 'trial' : 'control';
  return [
    {
      type: 'experiment.enrolled',
      by: byService('policy', workspace),
      facts: { id: experiment.id, session: root, arm },
    },
  ];
}

export function decideEnding(control: Control, id: string, why: ExperimentEnd, by?: Attribution): Draft[] {
  const experiment = control.experiments.get(id);
  if (!experiment) return [];
  return [
    {
      type: 'experiment.ended',
      by: by ?? byService('post-mortem', experiment.workspace),
      facts: { id, why },
    },
  ];
}
