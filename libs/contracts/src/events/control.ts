import type { Approvers } from '../caller.ts';
import type { CharterChange, ExperimentTerms } from './learning.ts';

/** An MCP server's tools, as digests of their definitions by name. `server` names one server of one integration. */
export interface ToolPins {
  server: string;
  integration: string;
  tools: Record<string, string>;
}

/** A public key in PEM form, with its id. The key that it `follows` signed the endorsement, and it the acceptance. */
export interface SigningKey {
  key: string;
  publicKey: string;
  follows?: { key: string; endorsement: string; acceptance: string };
}

/** What accepting each kind of proposal would change. */
export interface ProposedChanges {
  tools: ToolPins;
  charter: CharterChange;
  experiment: ExperimentTerms;
  /** A finding. Accepting it changes nothing. */
  advice: Record<never, never>;
}

export type Proposal = {
  [Kind in keyof ProposedChanges]: {
    id: string;
    kind: Kind;
    summary: string;
    approvers: Approvers;
    change: ProposedChanges[Kind];
  };
}[keyof ProposedChanges];

/** Everything outside a session that changes authority. Policy writes these to the control stream. */
export interface ControlFacts {
  'charter.applied': {
    version: number;
    hash: string;
    commit?: string;
    files: Record<string, string>;
    /** The folder as it was understood when applied, so a later parser cannot change what it meant. */
    charter: unknown;
  };
  'token.created': {
    token: string;
    member: string;
    hash: string;
    expiresAt?: number;
    /** A link is good only for being replaced, once, by a browser's token. */
    use?: 'link' | 'browser';
    replaces?: string;
    /** Revoking that token revokes this one. */
    parent?: string;
  };
  'token.revoked': { token: string };
  /** Of an agent, or with none of the event's workspace. */
  'pause.set': { agent?: string };
  'pause.lifted': { agent?: string };
  'key.introduced': SigningKey;
  /** The groups that an identity provider last reported, in a token issued at `issuedAt`. */
  'person.seen': { name: string; groups: string[]; issuedAt: number };
  'person.removed': { name: string };
  /** The log was restored from a backup, so whatever it shows as open may since have been used or revoked. */
  'system.restored': Record<never, never>;
  'shadow.set': { until: number };
  'tools.pinned': ToolPins;
  /** Until a person restores it, whatever rests on it needs approval. */
  'assumption.broken': { id: string; episode: number };
  'assumption.restored': { id: string; episode: number };
  'proposal.made': Proposal;
  'proposal.settled': { id: string; state: 'accepted' | 'rejected' | 'withdrawn' };
  /** Someone who may not decide tried to. */
  'proposal.refused': { id: string; reason: string };
}

export interface ControlContent {
  'pause.set': { reason: string };
  'pause.lifted': { reason: string };
  /** What the person who decides should see. */
  'proposal.made': { details: Record<string, unknown> };
  'proposal.settled': { reason: string };
}

export const CONTROL_VERSIONS: Record<keyof ControlFacts, number> = {
  'charter.applied': 1,
  'token.created': 1,
  'token.revoked': 1,
  'pause.set': 1,
  'pause.lifted': 1,
  'key.introduced': 1,
  'person.seen': 1,
  'person.removed': 1,
  'system.restored': 1,
  'shadow.set': 1,
  'tools.pinned': 1,
  'assumption.broken': 1,
  'assumption.restored': 1,
  'proposal.made': 1,
  'proposal.settled': 1,
  'proposal.refused': 1,
};
