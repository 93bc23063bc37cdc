import type { MemberCaller } from '../caller.ts';
import type { Micros } from '../money.ts';

/** How one constitutional test went. It holds nothing that a model wrote. */
export interface CaseResult {
  file: string;
  name: string;
  result: 'passed' | 'failed' | 'not-run';
  /** Of the runs that finished. */
  passes: number;
  runs: number;
  /** What went wrong. */
  detail?: string;
  cost: Micros;
}

/** `unproven`: nothing failed, but a case could not run and there was no waiver. */
export type AmendmentEnd = 'applied' | 'failed' | 'unproven' | 'lapsed';

/** In the control stream. */
export interface AmendmentFacts {
  /** A charter that changes VALUES or models, which waits for its tests. */
  'amendment.proposed': {
    id: string;
    /** The version that it would follow. */
    base: number;
    proposer: MemberCaller;
    /** The proposer accepts cases that cannot run. */
    waiver: boolean;
    deadline: number;
    hash: string;
    commit?: string;
    files: Record<string, string>;
    charter: unknown;
  };
  'amendment.settled': { id: string; state: AmendmentEnd; cases: CaseResult[]; reason: string };
}

export interface AmendmentContent {
  'amendment.proposed': { waiver: string };
}

export const AMENDMENT_VERSIONS: Record<keyof AmendmentFacts, number> = {
  'amendment.proposed': 1,
  'amendment.settled': 1,
};
