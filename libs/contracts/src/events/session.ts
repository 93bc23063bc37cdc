import type { Approvers } from '../caller.ts';
import type { SignedGrant } from '../grant.ts';
import type { Micros } from '../money.ts';
import type { Clearance, Ground } from './challenges.ts';
import type { WorkBrief } from '../verbs/sessions.ts';

/** One exact call, as the gateway describes it. */
export interface Call {
  id: string;
  session: string;
  action: string;
  permission: string;
  /** Whether it can change anything. */
  effect: boolean;
  price: Micros;
  /** A digest of the integration's and the action's definition. */
  definition: string;
  /** Facts read from the other system, such as a pull request's head. */
  observed?: Record<string, string>;
  /** Set where the agent's own harness, not Charter, runs it. */
  runner?: 'harness';
  harness?: HarnessFacts;
}

/** What else a harness's call is judged by. */
export interface HarnessFacts {
  /** Further permissions that it needs, as a compound command does. */
  also: string[];
  /** Permissions that it does not need, but that no rule may deny: the files that a command names, for one. */
  mentions: string[];
  /** Folders whose whole content it looks through, each as the permission to read all that is in it. */
  searches?: string[];
  /** Part of what it does cannot be known until it runs. */
  opaque?: true;
  /** It reaches for Charter's own data, logins or configuration. */
  barred?: true;
}

/** A heuristic whose match held for a call. */
export interface Fired {
  id: string;
  effect: 'challenge' | 'approve' | 'deny';
  /** Its match could not be evaluated, which counts as a match. */
  doubt?: true;
}

/** What a decision was made from, besides the call, so that it can be derived again. */
export interface Basis {
  agent: string;
  /** The revision of the control stream that it saw. */
  control: number;
  charter: number;
  /** The version of the rule semantics. */
  semantics: number;
  /** The deciding rule's id. */
  rule?: string;
  heuristics?: Fired[];
}

/** How a repeat of the call is recognised. All are keyed digests, so they disclose nothing once erased. */
export interface Repeatable {
  /** Of the action and its final arguments. */
  digest?: string;
  /** Of the idempotency key, and of the call as it was asked for under that key. */
  key?: { id: string; asked: string };
  /** An identical call joins this one until its reply has been delivered. */
  joinable?: true;
}

/** Three independent limits on a piece of work. A session's descendants inherit them. */
export interface Authority {
  execution: 'observe' | 'ask' | 'act';
  attention: 'silent' | 'inform' | 'interrupt';
  priority_effect: 'none' | 'within_current_policy' | 'propose';
}

export interface TriggerTerms {
  name: string;
  /** A digest of what the trigger let a session do. */
  terms: string;
  /** What an action must find, of the facts that it observes: the head that the signal named, for one. */
  observes?: Record<string, string>;
}

export interface Proposed {
  reason: string;
  approvers: Approvers;
  expiresAt: number;
  /** It would have run unasked, but for a limit. */
  overLimit?: true;
  /** It would have run unasked, but for these. */
  grounds?: Ground[];
  /** The dialectic judges the grounds first, and until then no person is asked. */
  challenge?: { deadline: number };
}

export interface Authorised {
  grant: string;
  /** Set on the claim of a call that waited, whether a person or a `ruling` ended the wait. */
  approval?: string;
  ruling?: Clearance;
  deadline: number;
  /** The limits that it was counted against, in the workspace's limits stream. */
  limits?: string[];
  /** Left out when silent. */
  attention?: 'inform' | 'interrupt';
}

/** A root session and its descendants share one stream of these. Policy is its only writer. */
export interface SessionFacts {
  'session.started': {
    session: string;
    parent?: string;
    agent: string;
    /** The domains whose values its prompt carries. */
    domains?: string[];
    skills?: string[];
    /** A hash of each file that its prompt is made from. */
    constitution?: Record<string, string>;
    /** The patterns that it was narrowed to. Left out, a root session has its whole profile. */
    permissions?: string[];
    budget: Micros | null;
    expiresAt: number;
    tokenHash: string;
    authority: Authority;
    /** Charter runs the agent itself. */
    run?: true;
    /** The work item that it took up. */
    work?: string;
    /** On a root whose terms came from a trigger. It ends if the charter changes them. */
    trigger?: TriggerTerms;
    /** The member's token that started the tree. Revoking it ends the tree. */
    startedWith?: string;
    control: number;
    charter: number;
  };
  'session.timed-out': { session: string };
  'session.ended': { session: string; why: string };
  'grant.issued': { grant: string; session: string; rule: string; charter: number; signed: SignedGrant };

  'action.denied': Call & Basis & { reason: string };
  'action.proposed': Call & Basis & Repeatable & Proposed;
  /** Also the claim: only the attempt that was given this event may send, and only until the deadline. */
  'action.authorised': Call & Basis & Repeatable & Authorised;
  /** A control event came before the authorisation, so it never runs. */
  'action.voided': { id: string };
  /** A failed action's price is given back. A `late` outcome settles an action that was unknown. */
  'action.finished': { id: string; outcome: 'done' | 'failed'; undelivered?: true; late?: true };
  /** Nobody knows whether it happened. */
  'action.lost': { id: string };
  /** The agent has now had the reply to a joinable action. */
  'action.delivered': { id: string };
  /** During a shadow period: what would have been decided about a call that the harness ran anyway. */
  'action.shadowed': Call & Basis & { decision: 'auto' | 'approve' | 'deny'; reason: string };
  'action.resolved': { id: string; done: boolean };

  'permission.requested': {
    id: string;
    session: string;
    agent: string;
    permission: string;
    /** Milliseconds that it holds once approved. */
    lasts?: number;
    approvers: Approvers;
    expiresAt: number;
  };
  /** `about` is the action or the request. */
  'approval.granted': {
    about: string;
    grant: string;
    charter: number;
    signed: SignedGrant;
    assumes?: string[];
  };
  /** One of a quorum has approved, and more must. */
  'approval.counted': { about: string; assumes?: string[] };
  'approval.rejected': { about: string };
  'approval.lapsed': { about: string; reason: string };
  /** Someone who may not decide tried to. */
  'approval.refused': { about: string; reason: string };
}

type Arguments = { args: Record<string, unknown> };
type Note = { reason: string };

export interface SessionContent {
  'session.started': { task: string; work?: WorkBrief };
  'action.denied': Arguments;
  'action.proposed': Arguments;
  /** Left out after an approval, whose proposal holds them. */
  'action.authorised': Arguments;
  'action.finished': { result?: unknown; reason?: string };
  'action.lost': { result?: unknown; reason?: string };
  'action.shadowed': Arguments;
  'action.resolved': Note;
  'permission.requested': Note;
  'approval.granted': Note;
  'approval.counted': Note;
  'approval.rejected': Note;
}

export const SESSION_VERSIONS: Record<keyof SessionFacts, number> = {
  'session.started': 1,
  'session.timed-out': 1,
  'session.ended': 1,
  'grant.issued': 1,
  'action.denied': 1,
  'action.proposed': 1,
  'action.authorised': 1,
  'action.voided': 1,
  'action.finished': 1,
  'action.lost': 1,
  'action.delivered': 1,
  'action.shadowed': 1,
  'action.resolved': 1,
  'permission.requested': 1,
  'approval.granted': 1,
  'approval.counted': 1,
  'approval.rejected': 1,
  'approval.lapsed': 1,
  'approval.refused': 1,
};
