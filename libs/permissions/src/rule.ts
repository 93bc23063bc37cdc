export type Decision = 'auto' | 'approve' | 'deny';

export interface Limit {
  /** Names the running total. It stays the same when `max`, or the order of the rules, changes. */
  id: string;
  /** CEL for what one call adds. Left out, each call adds 1. */
  sum?: string;
  max: number;
  /** Milliseconds. */
  per: number;
}

/** One line of a trust profile, as plain JSON. */
export interface Rule {
  /** `rul_` and a digest of the workspace, the agent and what the rule says. */
  id: string;
  pattern: string;
  mode: Decision;
  delegatable: boolean;
  /** `member:NAME`, `tier:TIER`, `group:NAME` or `session-owner`, and any quorum. */
  approvers: string[];
  when?: string;
  unless?: string;
  limit?: Limit;
  expiresAt?: number;
  attention?: 'silent' | 'inform' | 'interrupt';
  /** The ids of the assumptions that it rests on. */
  assumes?: string[];
  /** What promoted it. */
  earned?: string;
  /** Where in Slack its approvals are asked for. */
  channel?: string;
  /** Where it was written: `charter.yaml:12`. */
  source?: string;
}

export interface Query {
  permission: string;
  args: Record<string, unknown>;
  now: number;
  /** The assumptions that are broken. A rule that rests on one needs approval. */
  broken?: ReadonlySet<string>;
}

export interface Verdict {
  decision: Decision;
  /** The deciding rule. Left out only for a denial that no rule caused. */
  rule?: Rule;
  /** A sentence for the agent and the approver. It never quotes an argument. */
  reason: string;
  /** For `approve`: one person must be in every list. */
  approvers: string[][];
  /** Rules whose `unless` must be cleared before an `auto` may run. */
  unless: Rule[];
  /** Limits that an `auto` must stay within, with what this call adds to each. */
  limits: { rule: Rule; limit: Limit; amount: number }[];
  /** The loudest that any matching rule asks for. */
  attention: 'silent' | 'inform' | 'interrupt';
}

/** The version of how rules combine. An authorisation records it, so that it can be derived again later. */
export const SEMANTICS = 1;

export const DEFAULT_APPROVERS: readonly string[] = ['tier:manager', 'tier:executive'];

export const LOUDNESS = { silent: 0, inform: 1, interrupt: 2 } as const;

export function isLive(rule: Rule, now: number): boolean {
  return rule.expiresAt === undefined || now < rule.expiresAt;
}

/** How messages refer to a rule. */
export function cite(rule: Rule): string {
  return rule.source === undefined ? rule.pattern : `${rule.pattern} (${rule.source})`;
}

/** Adds a list that an approver must be in, unless it is there already. */
export function requireApprovers(lists: string[][], roles: readonly string[]): void {
  const same = (list: string[]): boolean =>
    list.length === roles.length && list.every((role) => roles.includes(role));
  if (!lists.some(same)) lists.push([...roles]);
}
