import type { Approvers } from '../caller.ts';
import type { SignedGrant } from '../grant.ts';
import type { Micros } from '../money.ts';

/** Why triage took a call off the fast path. `id` is that of the rule, heuristic or threshold, and `text` is its own. */
export interface Ground {
  id: string;
  kind: 'unless' | 'heuristic' | 'threshold';
  text: string;
}

/** What the dialectic recommends. Only `proceed` can clear a challenge, and `failed` means that it gave no ruling. */
export type Finding = 'proceed' | 'stop' | 'unsure' | 'failed';

/** A ruling as one of an authorisation's inputs: the grounds that it cleared. */
export interface Clearance {
  deliberation: string;
  grounds: string[];
}

/** What a person who takes over should read. */
export interface Opinion {
  deliberation?: string;
  ruling: string;
  /** Those that still stand. Here and elsewhere, each text ends with the ids that it cites. */
  objections: string[];
  /** The case of whoever lost. */
  dissent: string[];
}

/** In a session's stream, where policy writes them. `about` is the action. */
export interface ChallengeFacts {
  /** The gateway may now claim it, as after an approval. */
  'challenge.cleared': Clearance & { about: string; grant: string; charter: number; signed: SignedGrant };
  /** It now waits for a person. `finding` is left out if no ruling came. */
  'challenge.referred': {
    about: string;
    finding?: Finding;
    reason: string;
    approvers: Approvers;
    expiresAt: number;
    overLimit?: true;
  };
  /** A model was paid on the session's behalf. `charge` is the same for each repeat of one payment. */
  'tokens.charged': { session: string; charge: string; cost: Micros };
}

export interface ChallengeContent {
  'challenge.referred': { details: Opinion };
}

export const CHALLENGE_VERSIONS: Record<keyof ChallengeFacts, number> = {
  'challenge.cleared': 1,
  'challenge.referred': 1,
  'tokens.charged': 1,
};
