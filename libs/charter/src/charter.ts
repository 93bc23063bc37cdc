import type { IntegrationConfig } from '@charter/connectors/definitions';
import type { Tier } from '@charter/contracts';
import type { Rule } from '@charter/permissions';

/** A charter folder's text files, by relative path with forward slashes. */
export type Files = Record<string, string>;

export interface Member {
  tier: Tier;
  workspaces: string[];
  groups: string[];
  slack?: string;
}

export interface Agent {
  domain?: string;
  skills: string[];
  /** `member:NAME`, `tier:TIER`, `group:NAME` or `workload:NAME`, besides managers and executives. */
  spawnableBy: string[];
  /** Dollars: the default budget of its sessions, and the most that one may be given. */
  budget?: number;
  /** Left out, the agent has no profile: spawned by a session, it has no ceiling of its own. */
  rules?: Rule[];
}

export interface Integration {
  config: IntegrationConfig;
  /** Covers the configuration and any file that it names. */
  digest: string;
  /** Whether the organisation shares it, or this workspace added it. */
  shared: boolean;
}

export interface Workspace {
  /** Its own and the organisation's. */
  integrations: Record<string, Integration>;
  agents: Record<string, Agent>;
}

/** A checked charter with every default filled in, as plain JSON. Look names up with `own`. */
export interface Charter {
  org: string;
  /** The first executive written, whom the first start signs in. */
  owner: string;
  defaultWorkspace: string;
  /** Milliseconds that an approval may wait. */
  approvalTimeout: number;
  members: Record<string, Member>;
  workspaces: Record<string, Workspace>;
}

/** Looks up a name that came from outside, without finding `constructor` and its kin. */
export function own<Value>(table: Readonly<Record<string, Value>>, name: string): Value | undefined {
  return Object.hasOwn(table, name) ? table[name] : undefined;
}
