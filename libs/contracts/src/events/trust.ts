/** 1: a person approves each time. 2: it runs and a person is told. 3: it runs and is only recorded. */
export type Stage = 1 | 2 | 3;

/** Moves part or all of one rule up the Trust Ladder. */
export interface Promotion {
  op: 'promote';
  workspace: string;
  agent: string;
  /** The id of the rule. With its own pattern and no `when` it is changed, and otherwise a narrower one is added. */
  from: string;
  pattern: string;
  when?: string;
  stage: 2 | 3;
  /** The proposal, which policy fills in. */
  earned?: string;
}

/** Holds down an agent's rules with this pattern and this `earned`, under every later charter too. */
export interface Demotion {
  agent: string;
  pattern: string;
  earned?: string;
  stage: 1 | 2;
}

export type Demoted = Demotion & { workspace: string; at: number };

export interface TrustFacts {
  /** In the control stream. Its causes are the failures. */
  'trust.demoted': Demotion & { id: string; rule: string };
}

export const TRUST_VERSIONS: Record<keyof TrustFacts, number> = { 'trust.demoted': 1 };
