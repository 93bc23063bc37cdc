import type {
  Approvers,
  Attribution,
  Authority,
  Call,
  Clearance,
  Micros,
  Proposed,
  Repeatable,
  SignedGrant,
  TriggerTerms,
} from '@charter/contracts';
import type { Rule } from '@charter/permissions';

export interface Session {
  id: string;
  parent?: string;
  agent: string;
  state: 'live' | 'timed-out' | 'ended';
  permissions?: string[];
  budget: Micros | null;
  /** With its descendants. */
  spent: Micros;
  expiresAt: number;
  tokenHash: string;
  /** Set where Charter runs the agent. A run has a token of its own, besides its spawner's. */
  run?: true;
  runTokenHash?: string;
  authority: Authority;
  work?: string;
  /** Of the event that started it, which holds its task. */
  revision: number;
  /** Approved requests. */
  granted: Rule[];
  /** The signed grant for each rule that it has used under charter version `grantsUnder`. */
  grants: Map<string, { id: string; signed: SignedGrant }>;
  grantsUnder: number;
  /** Children and open items that still need it in memory. */
  holds: number;
}

/** One approval towards a quorum. */
export interface Vote {
  by: string;
  at: number;
  assumes?: string[];
}

export interface OpenAction {
  call: Call;
  repeat: Repeatable;
  state: 'pending' | 'approved' | 'running' | 'unknown';
  /** Of the event that holds its arguments. */
  revision: number;
  proposal?: Proposed & { rule?: string; charter: number; at: number };
  /** Those of a quorum who have approved so far. */
  counted?: Vote[];
  /** While the dialectic has it. */
  challenge?: { grounds: string[]; deadline: number };
  /** Set where a ruling, and no person, stands behind `approval`. */
  ruling?: Clearance & { charter: number };
  approval?: { grant: string; signed: SignedGrant; assumes?: string[] };
  claim?: { at: number; deadline: number; control: number };
}

export interface OpenRequest {
  id: string;
  session: string;
  permission: string;
  lasts?: number;
  approvers: Approvers;
  counted?: Vote[];
  expiresAt: number;
}

/** A call that the dialectic sent to a person, and that no person has approved. */
export interface Doubt {
  permission: string;
  digest?: string;
  /** A ruling or a person was against it, as opposed to no ruling having been reached. */
  opposed: boolean;
}

/** One root session's stream, folded. It holds only what is open; the rest goes to `closed`. */
export interface Tree {
  root?: {
    id: string;
    workspace: string;
    owner: string;
    startedWith?: string;
    control: number;
    trigger?: TriggerTerms;
    /** How many of its sessions have been runs. */
    runs?: number;
  };
  /** The latest control revision that any of its events cites. */
  cites: number;
  sessions: Map<string, Session>;
  actions: Map<string, OpenAction>;
  /** The ids of the actions that ended last, oldest first, by which a message that arrives twice is known. */
  ended: string[];
  requests: Map<string, OpenRequest>;
  /** By action id. */
  doubts?: Map<string, Doubt>;
  /** How many actions and requests await a person. */
  waiting: number;
  /** The action that an identical call would join, by digest. */
  joinable: Map<string, string>;
  /** Joinable actions that have ended without the agent hearing of it. */
  undelivered: Map<string, { session: string; digest: string }>;
  /** `ClosedSession` by session id, and `UsedKey` by key id, and `true` for each charge of tokens. */
  closed: Map<string, unknown>;
}

export type ClosedSession = Pick<Session, 'state' | 'agent' | 'tokenHash'>;

export interface UsedKey {
  action: string;
  asked: string;
}

export function initialTree(): Tree {
  return {
    cites: -1,
    sessions: new Map(),
    actions: new Map(),
    ended: [],
    requests: new Map(),
    waiting: 0,
    joinable: new Map(),
    undelivered: new Map(),
    closed: new Map(),
  };
}

/** A session and its ancestors, root first. */
export function lineage(tree: Tree, id: string): Session[] {
  const line: Session[] = [];
  for (let at = tree.sessions.get(id); at; at = at.parent ? tree.sessions.get(at.parent) : undefined)
    line.push(at);
  return line.reverse();
}

export function wasDecided(tree: Tree, id: string): boolean {
  return tree.actions.has(id) || tree.ended.includes(id);
}

export function rootFacts(tree: Tree): NonNullable<Tree['root']> {
  if (!tree.root) throw new Error('The stream has no root session');
  return tree.root;
}

/** Credits an event to a session, acting for the tree's owner. */
export function bySession(tree: Tree, session: string): Attribution {
  const { workspace, owner } = rootFacts(tree);
  return { workspace, principal: owner, actor: session };
}

export function callOf({
  id,
  session,
  action,
  permission,
  effect,
  price,
  definition,
  observed,
  runner,
  harness,
}: Call): Call {
  return { id, session, action, permission, effect, price, definition, observed, runner, harness };
}
