import type { Caller } from '../caller.ts';
import type { Call } from '../events/session.ts';
import type { SignedGrant } from '../grant.ts';
import { rootOf } from '../ids.ts';
import { message } from '../message.ts';
import type { Settlement } from '../verbs/decisions.ts';

/** A credential as the gateway passes it on: a token's hash, or claims whose signature it has checked. */
export type Credential =
  | { kind: 'token'; hash: string }
  | { kind: 'session'; session: string; hash: string }
  | { kind: 'person'; name: string; groups: string[]; issuedAt: number }
  | { kind: 'slack'; user: string }
  | { kind: 'workload'; name: string };

/** Where the control stream stands. `charter` is the revision of the event that applied the current version. */
export interface ControlHead {
  revision: number;
  charter: number;
}

export const head = message<Record<string, never>, ControlHead>('policy', 'head');

export const identify = message<
  { credential: Credential; workspace?: string; as?: string },
  { caller: Caller; head: ControlHead }
>('policy', 'identify', {
  route: ({ credential }) => (credential.kind === 'session' ? rootOf(credential.session) : ''),
});

/** Spends a sign-in link on a token for a browser. Both are given as hashes. */
export const redeemLink = message<{ link: string; token: string }, { expiresAt: number }>(
  'policy',
  'redeem link',
);

export interface CallRequest {
  call: Call;
  args: Record<string, unknown>;
  /** Milliseconds within which the attempt settles. */
  timeout: number;
  /** For an MCP upstream: the tool as the server defines it now. */
  tool?: { server: string; name: string; digest: string };
}

export interface AuthoriseRequest extends CallRequest {
  /** `asked` is the arguments as they arrived, where preparing them changed anything. */
  idempotency?: { key: string; asked?: Record<string, unknown> };
  join?: true;
  /** The facts that the call depends on were not read, so it can be denied or be a repeat, and nothing else. */
  unobserved?: true;
}

/** Leave to send, once, within `CLAIM_GRACE` of asking. */
export interface Claim {
  answer: 'authorised';
  id: string;
  grant: SignedGrant;
}

export const CLAIM_GRACE = 10_000;

export type Authorisation =
  | Claim
  | { answer: 'pending'; id: string; approval: string; reason: string }
  /** It waits for a ruling, which the caller should wait `wait` milliseconds for. */
  | { answer: 'challenged'; id: string; reason: string; wait: number }
  | { answer: 'denied'; id: string; reason: string }
  | { answer: 'shadowed'; id: string; reason: string }
  /** The same call was made before, as that action. */
  | { answer: 'repeat'; id: string }
  /** The gateway prepared the call under an integration that the charter has since changed. */
  | { answer: 'outdated' }
  | { answer: 'unobserved' };

const byCall = { route: ({ call }: CallRequest) => rootOf(call.id) };
const byId = { route: ({ id }: { id: string }) => rootOf(id) };

export const authorise = message<AuthoriseRequest, Authorisation>('policy', 'authorise', byCall);

/** Claims an approved action, prepared afresh. Gives null if it is stale, or another attempt has it. */
export const claim = message<CallRequest, Claim | null>('policy', 'claim', byCall);

/** The gateway cannot prepare an approved action as it was approved. */
export const abandon = message<{ id: string; reason: string }, null>('policy', 'abandon', byId);

export interface Finish {
  id: string;
  outcome: 'done' | 'failed' | 'unknown';
  result?: unknown;
  reason?: string;
  /** The agent hung up, so it will not get this reply. */
  undelivered?: true;
  /** Once it is given up as unknown, another attempt may send it, and this one's failure no longer settles it. */
  resendable?: boolean;
}

/** Gives false for a failure that came too late to settle the action. */
export const finish = message<Finish, boolean>('policy', 'finish', byId);

export const delivered = message<{ id: string }, null>('policy', 'delivered', byId);

export interface OpenState {
  state: 'pending' | 'approved' | 'running' | 'unknown';
  revision: number;
  /** `stands` says that nothing has changed authority since it was authorised. */
  sent?: { at: number; stands: boolean };
}

/** Where an open action stands, and the revision that holds its arguments. Null once it has ended. */
export const openAction = message<{ id: string }, OpenState | null>('policy', 'open action', byId);

const bySession = { route: ({ session }: { session: string }) => rootOf(session) };

/** For each pattern: could this session ever be allowed something under it? With `now`, a pause means no. */
export const reach = message<{ session: string; patterns: string[]; now?: true }, boolean[]>(
  'policy',
  'reach',
  bySession,
);

/** For each permission: does a `deny` cover it? */
export const forbidden = message<{ session: string; permissions: string[] }, boolean[]>(
  'policy',
  'forbidden',
  bySession,
);

export interface ToolReport {
  /** `ORG` for an integration that workspaces share. */
  workspace: string;
  integration: string;
  server: string;
  tools: Record<string, { digest: string; definition: unknown }>;
}

/** Pins a server's tools at first sight, and later asks a person about any change. Gives the pins. */
export const reportTools = message<ToolReport, Record<string, string>>('policy', 'report tools');

/** Who applied the charter that first had an integration, and the one that last changed it. */
export interface Connected {
  digest: string;
  first: { by: string; at: number };
  changed?: { by: string; at: number };
}

export const connected = message<{ workspace: string }, Record<string, Connected>>('policy', 'connected');

export interface SettleRequest {
  caller: Caller;
  id: string;
  approve: boolean;
  /** The ids of assumptions that the approval rests on. */
  assumes?: string[];
  reason?: string;
}

export const settle = message<SettleRequest, Settlement>('policy', 'settle', byId);

/** Records whatever time, or a change of control, has ended under the root session of `id`. */
export const sweep = message<{ id: string }, null>('policy', 'sweep', byId);

/** What a prompt is made from. `revision` is that of the event that applied its charter. */
export interface Briefed {
  agent: string;
  domains: string[];
  skills: string[];
  /** The agents of its ancestors, whose heuristics bind it too. */
  about: string[];
  task?: string;
  revision: number;
}

export const briefing = message<
  { caller: Caller; input: { agent?: string; task?: string; skills?: string[] } },
  Briefed
>('policy', 'briefing', { route: ({ caller }) => (caller.kind === 'session' ? rootOf(caller.session) : '') });
