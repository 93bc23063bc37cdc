import type { ActionOutline, IntegrationConfig } from '@charter/connectors/definitions';
import type { Constitution } from '@charter/constitution';
import type { Tier } from '@charter/contracts';
import type { Rule } from '@charter/permissions';
import type { ModelsByRole } from './models.ts';
import type { DialecticTerms } from './schema/judgment.ts';
import type { Runtime } from './schema/runtime.ts';
import type { LearningTerms } from './schema/learning.ts';
import type { TrustTerms } from './schema/trust.ts';
import type { TestCase } from './tests.ts';
import type { Threshold } from './thresholds.ts';

/** A charter folder's text files, by relative path with forward slashes. */
export type Files = Record<string, string>;

export interface Member {
  tier: Tier;
  workspaces: string[];
  /** Their workspaces were listed, so they do not reach one that is added or was removed. */
  limited?: true;
  groups: string[];
  slack?: string;
  /** Lower case. It matches this member to a sign-in through the identity provider. */
  email?: string;
}

/** A group at the identity provider, or one that members list. */
export interface Group {
  /** Granted to whoever signs in as one of the group. */
  tier?: Tier;
  workspaces: string[];
  limited?: true;
}

export interface Oidc {
  issuer: string;
  audience: string;
  clientId?: string;
  nameClaim: string;
  groupsClaim: string;
}

/** A program that proves who it is with a signed token, such as a Kubernetes service account. */
export interface Workload {
  issuer: string;
  audience: string;
  subject: string;
  jwksUrl?: string;
  workspaces: string[];
  /** Each of these agents also has `workload:NAME` in its `spawnableBy`. */
  spawn: string[];
  apply: boolean;
}

export interface Agent {
  domain?: string;
  tier?: 'maker' | 'manager';
  skills: string[];
  /** `member:NAME`, `tier:TIER`, `group:NAME` or `workload:NAME`, besides managers and executives. */
  spawnableBy: string[];
  /** Dollars: the default budget of its sessions, and the most that one may be given. */
  budget?: number;
  /** Left out, the agent has no profile: spawned by a session, it has no ceiling of its own. */
  rules?: Rule[];
  /** It has a folder under agents/, and no entry in charter.yaml. */
  unlisted?: true;
}

export interface Integration {
  config: IntegrationConfig;
  /** Covers the configuration and any file that it names. */
  digest: string;
  /** Whether the organisation shares it, or this workspace added it. */
  shared: boolean;
  actions: Record<string, ActionOutline>;
}

export interface Workspace extends Runtime {
  /** Its own and the organisation's. */
  integrations: Record<string, Integration>;
  agents: Record<string, Agent>;
  thresholds: Threshold[];
}

/** A checked charter with every default filled in, as plain JSON. Look names up with `own`. */
export interface Charter {
  org: string;
  /** The first executive written, whom the first start signs in. */
  owner: string;
  defaultWorkspace: string;
  /** Milliseconds that an approval may wait. */
  approvalTimeout: number;
  /** Milliseconds that content is kept once its record is over. Left out, it is kept for good. */
  retention?: number;
  members: Record<string, Member>;
  groups: Record<string, Group>;
  oidc?: Oidc;
  workloads: Record<string, Workload>;
  /** The workspaces whose facts a cluster publishes to JetStream. */
  feed?: string[];
  models: ModelsByRole;
  dialectic: DialecticTerms;
  runs: { steps: number };
  review: 'queue' | 'git';
  learning: LearningTerms;
  trust: TrustTerms;
  tests: TestCase[];
  workspaces: Record<string, Workspace>;
  constitution: Constitution;
}

/** Looks up a name that came from outside, without finding `constructor` and its kin. */
export function own<Value>(table: Readonly<Record<string, Value>>, name: string): Value | undefined {
  return Object.hasOwn(table, name) ? table[name] : undefined;
}

export function mapTable<From, To>(
  table: Readonly<Record<string, From>> | null | undefined,
  change: (value: From, name: string) => To,
): Record<string, To> {
  return Object.fromEntries(Object.entries(table ?? {}).map(([name, value]) => [name, change(value, name)]));
}
