import { Problem } from './problem.ts';

export const TIERS = ['auditor', 'maker', 'manager', 'executive'] as const;
export type Tier = (typeof TIERS)[number];

/** A person. `roles` are the names that approver lists use: `member:NAME`, `tier:TIER`, `group:NAME`. */
export interface MemberCaller {
  kind: 'member';
  name: string;
  tier: Tier;
  roles: string[];
  workspace: string;
  workspaces: string[];
  /** An executive of the whole organisation, not through a group that reaches only some workspaces. */
  administers: boolean;
  /** The id of the token that they used, unless their identity provider vouched for them. */
  token?: string;
}

/** An agent. `owner` is the member or workload that it acts for. */
export interface SessionCaller {
  kind: 'session';
  session: string;
  agent: string;
  owner: string;
  workspace: string;
  /** A session that has timed out may still wait for its actions, and nothing else. */
  timedOut: boolean;
}

/** A program with an identity of its own, such as a Kubernetes service account. */
export interface WorkloadCaller {
  kind: 'workload';
  name: string;
  workspace: string;
}

/** Who is asking. Only policy derives one, and only from a credential. */
export type Caller = MemberCaller | SessionCaller | WorkloadCaller;

/** Where an event belongs, whose authority it used (`principal`) and who did it (`actor`). */
export interface Attribution {
  /** `ORG` for events that concern the whole organisation. */
  workspace: string;
  principal: string;
  actor: string;
}

export const ORG = '*';

export function attribute(caller: Caller, workspace: string = caller.workspace): Attribution {
  if (caller.kind === 'session') return { workspace, principal: caller.owner, actor: caller.session };
  const principal = `${caller.kind}:${caller.name}`;
  return { workspace, principal, actor: principal };
}

/** For what a service does by itself, such as noticing that time has run out. */
export function byService(service: string, workspace: string): Attribution {
  return { workspace, principal: `service:${service}`, actor: `service:${service}` };
}

/**
 * A person must hold a role from every list. A list may also carry `quorum:N`, and then N such people must approve.
 * It travels with the roles, so that whatever asks for a rule's approvers cannot leave its quorum behind.
 */
export type Approvers = string[][];

const QUORUM = 'quorum:';

export function withQuorum(roles: readonly string[], quorum = 1): string[] {
  return quorum > 1 ? [...roles, QUORUM + quorum] : [...roles];
}

export function quorumOf(approvers: Approvers): number {
  const asked = approvers.flat().filter((role) => role.startsWith(QUORUM));
  return Math.max(1, ...asked.map((role) => Number(role.slice(QUORUM.length))));
}

export function withoutQuorum(approvers: Approvers): Approvers {
  return approvers.map((roles) => roles.filter((role) => !role.startsWith(QUORUM)));
}

export function mayDecide(
  caller: Caller | Pick<MemberCaller, 'kind' | 'tier' | 'roles'>,
  approvers: Approvers,
): boolean {
  return (
    caller.kind === 'member' &&
    caller.tier !== 'auditor' &&
    approvers.every((roles) => roles.some((role) => caller.roles.includes(role)))
  );
}

export function requireAdministrator(caller: Caller, toDo: string): void {
  if (caller.kind !== 'member' || !caller.administers)
    throw new Problem('forbidden', `Only an executive may ${toDo}.`);
}

export function manages(caller: Caller): boolean {
  return caller.kind === 'member' && (caller.tier === 'manager' || caller.tier === 'executive');
}

export function requireManager(caller: Caller, toDo: string): void {
  if (!manages(caller)) throw new Problem('forbidden', `Only a manager or an executive may ${toDo}.`);
}
