import type { MemberCaller } from '../caller.ts';
import type { ProposedChanges } from '../events/control.ts';
import type { Arm, Edit, ExperimentEnd, ExperimentTerms } from '../events/learning.ts';
import type { Demoted } from '../events/trust.ts';
import { message } from '../message.ts';

type Proposable = 'charter' | 'experiment' | 'advice';

/** Policy works out who may decide it. The sender has no say in that. */
export type ProposeRequest = {
  [Kind in Proposable]: { kind: Kind; change: ProposedChanges[Kind] };
}[Proposable] & {
  /** `ORG` if it concerns every workspace. */
  workspace: string;
  /** It is permanent, so it holds nothing that may have to be erased. */
  summary: string;
  /** Names what it is about. One topic is one proposal, which is not made again while open, nor once decided. */
  topic: string;
  /** Left out when the service thought of it. */
  author?: MemberCaller;
  causes?: string[];
  /** The evidence, which `show` gives to whoever decides. */
  details: Record<string, unknown>;
};

export interface Proposing {
  id: string;
  state: 'made' | 'open' | 'accepted' | 'declined';
}

export const propose = message<ProposeRequest, Proposing>('policy', 'propose');

export interface Experiment extends ExperimentTerms {
  id: string;
  workspace: string;
  until: number;
  /** By root session. */
  arms: Record<string, Arm>;
  ended?: ExperimentEnd;
}

export interface Lessons {
  /** The revision of the control event that holds the current charter. */
  charter: number;
  /** When the first charter was applied. */
  founded: number;
  /** Changes that wait for a decision or, under `review: git`, for a commit. */
  waiting: { id: string; workspace: string; edits: Edit[] }[];
  /** Those that run, and the latest that have ended. */
  experiments: Experiment[];
  demotions: readonly Demoted[];
}

export const lessons = message<Record<string, never>, Lessons>('policy', 'lessons');

/** Restores the heuristic for everyone. It only narrows, so it needs no person. */
export const endExperiment = message<{ id: string; why: ExperimentEnd }, null>('policy', 'end experiment');
