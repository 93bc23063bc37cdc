/** The kinds of reasoning record, with the first part of their ids. */
export const REASONING_KINDS = {
  fact: 'fct',
  evidence: 'evd',
  assumption: 'asm',
  constraint: 'cns',
  bet: 'bet',
  recommendation: 'rec',
  classification: 'cls',
  decision: 'dec',
  artifact: 'art',
} as const;
export type ReasoningKind = keyof typeof REASONING_KINDS;

export const REVIEW_RESULTS = ['continue', 'reconsider', 'escalate'] as const;
export type ReviewResult = (typeof REVIEW_RESULTS)[number];

/** How signals bear on a belief, which is an assumption or a bet. */
export interface BeliefTest {
  on: string[];
  /** CEL that picks the signals. */
  when?: string;
  /** CEL that must stay true. Left out, each signal that is picked contradicts the belief. */
  holds?: string;
}

/** The id of an assumption that the charter declares. */
export function assumptionId(workspace: string, name: string): string {
  return `asm_${workspace}:${name}`;
}

/** One stream for each record, metric, question and settled item. The decision queue is their only writer. */
export interface ReasoningFacts {
  /** Its causes are what it is based on. */
  'reasoning.recorded': {
    id: string;
    kind: ReasoningKind;
    agent?: string;
    assumes?: string[];
    contradicts?: string[];
    /** The actions that carry it out, or that produced an artifact. */
    actions?: string[];
    supersedes?: string;
    tests?: BeliefTest[];
    reviewAt?: number;
  };
  /** Something now rests on it, so its breaking is material. */
  'belief.relied-on': { id: string };
  /** `episode` counts the times that it has broken. Evidence against a broken belief joins that episode. */
  'belief.tested': { id: string; evidence: string; holds: boolean; episode: number; material: boolean };
  'review.due': { id: string; reviewAt: number };
  /** `episode` is set for a belief, and `next` for a decision that will be reviewed again. */
  'review.held': { id: string; result: ReviewResult; episode?: number; next?: number };
  'metric.updated': { name: string; signal: string; value: number };

  'attention.asked': { id: string; kind: 'question' | 'concern'; agent: string };
  /** `stream` and `revision` name the event that raised the item. */
  'attention.settled': { id: string; about: string; approved: boolean; stream: string; revision: number };
  /** Someone who may not decide a queue item tried to. */
  'settlement.refused': { id: string; about: string };
}

export interface ReasoningContent {
  'reasoning.recorded': { statement: string; expect?: string };
  'review.held': { reason: string };
  'attention.asked': { reason: string };
  'attention.settled': { reason: string };
}

export const REASONING_VERSIONS: Record<keyof ReasoningFacts, number> = {
  'reasoning.recorded': 1,
  'belief.relied-on': 1,
  'belief.tested': 1,
  'review.due': 1,
  'review.held': 1,
  'metric.updated': 1,
  'attention.asked': 1,
  'attention.settled': 1,
  'settlement.refused': 1,
};
