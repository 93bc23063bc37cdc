import type { Micros } from '../money.ts';
import type { Finding, Ground, Opinion } from './challenges.ts';

export type Speaker = 'planner' | 'critic' | 'adjudicator' | 'party' | 'constitutional-adjudicator';

/**
 * How an objection ended. `conceded` and `upheld` exposed something that the planner had missed, `withdrawn` was
 * answered, and `overruled` is dissent. It stays `open` if no ruling came.
 */
export type Fate = 'open' | 'conceded' | 'withdrawn' | 'upheld' | 'overruled';

export type DeliberationFailure =
  | 'no-model'
  | 'nonsense'
  | 'invented-citation'
  | 'timeout'
  | 'unavailable'
  | 'budget'
  | 'too-large'
  | 'abandoned';

/** A claim, an objection, an answer to one, a ruling, or why a turn failed. Each objection has an id such as `o1`. */
export interface Point {
  kind: 'claim' | 'objection' | 'rebuttal' | 'concession' | 'withdrawal' | 'ruling' | 'failure';
  objection?: string;
  text: string;
  cites: string[];
}

/** What one turn came to. Its points are content, and everything else is fact. */
export interface TurnFacts {
  speaker: Speaker;
  round: number;
  /** In a dispute: whom it spoke for. */
  party?: string;
  model: string;
  inputTokens: number;
  outputTokens: number;
  cost: Micros;
  claims: number;
  cites: string[];
  /** The objections that it raised (`open`) or ended. */
  fates: Record<string, Fate>;
  /** Set by an adjudicator. */
  verdict?: Exclude<Finding, 'failed'>;
  prevails?: string;
  /** The turn gave nothing usable, which ends the deliberation. */
  failure?: DeliberationFailure;
}

/** Something in the charter that was cited. */
export interface Cited {
  id: string;
  kind: string;
  title: string;
}

export interface Conclusion {
  /** A dispute is `settled`, or `escalated` to an executive. */
  finding: Finding | 'settled' | 'escalated';
  prevails?: string;
  failure?: DeliberationFailure;
  /** Why the argument stopped, if it reached the adjudicator. */
  closedBy?: 'agreement' | 'rounds' | 'spend';
  rounds: number;
  cost: Micros;
  fates: Record<string, Fate>;
  /** By the ruling, and by the objections that were not withdrawn. */
  cited: Cited[];
}

/** One stream for each deliberation, which only the dialectic writes, and one for each lease. */
export interface DeliberationFacts {
  'deliberation.opened': {
    id: string;
    kind: 'challenge' | 'question' | 'dispute';
    /** The challenged action. */
    about?: string;
    /** Whose budget pays. */
    session?: string;
    /** Whose domain and heuristics apply. */
    agent?: string;
    grounds: Ground[];
    /** In a dispute: `domain:NAME`, `agent:NAME` or `values`. */
    parties?: [string, string];
    /** The charter's version, and the revision of the control event that holds it. */
    charter: number;
    charterAt: number;
    deadline: number;
  };
  'deliberation.advanced': TurnFacts & { id: string };
  'deliberation.concluded': Conclusion & { id: string; session?: string; parties?: [string, string] };
  /** An executive decided what the global values did not. */
  'dispute.decided': { id: string; prevails: string };
  /** Someone who may not decide tried to. */
  'dispute.refused': { id: string };
  /** Only the holder works on the stream's subject, until then. */
  'lease.held': { holder: string; until: number };
}

export interface DeliberationContent {
  'deliberation.opened': { matter: Record<string, unknown> };
  'deliberation.advanced': { points: Point[] };
  'deliberation.concluded': { details: Opinion & { question?: string } };
  'dispute.decided': { reason: string };
}

export const DELIBERATION_VERSIONS: Record<keyof DeliberationFacts, number> = {
  'deliberation.opened': 1,
  'deliberation.advanced': 1,
  'deliberation.concluded': 1,
  'dispute.decided': 1,
  'dispute.refused': 1,
  'lease.held': 1,
};
