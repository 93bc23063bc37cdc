import type { Charter } from '@charter/charter';
import type { Demoted, Event, Facts, Proposal } from '@charter/contracts';
import { reconnect, type Connections } from './connected.ts';
import { demotedBy, underDemotions } from './ladder.ts';
import { initialLearnt, learntBy, type Learnt } from './learnt.ts';
import { principalsOf } from './standing.ts';

export interface CharterVersion {
  version: number;
  hash: string;
  commit?: string;
  at: number;
  by: string;
  /** Of the control event that holds its files. */
  revision: number;
}

export interface Token {
  id: string;
  member: string;
  at: number;
  expiresAt?: number;
  use?: 'link' | 'browser';
  parent?: string;
}

/** `revision` is of the event that holds its files, and `end` says how it was settled. */
export type Amendment = Omit<Facts['amendment.proposed'], 'files' | 'charter'> & {
  revision: number;
  end?: string;
};

export type OpenProposal = Proposal & { workspace: string; by: string; revision: number };

/**
 * The control stream, folded. It is never changed in place, so a decision can hold on to the state that it
 * cites while later events arrive.
 */
export interface Control extends Learnt {
  readonly revision: number;
  /** As it is enforced, with the demotions. */
  readonly charter: Charter;
  readonly demotions: readonly Demoted[];
  /** Oldest first. */
  readonly versions: readonly CharterVersion[];
  /** Members' live tokens, by hash. */
  readonly tokens: ReadonlyMap<string, Token>;
  readonly tokenIds: ReadonlySet<string>;
  /** Keys from `pauseKey`. */
  readonly paused: ReadonlySet<string>;
  /** Signing keys by id, oldest first. */
  readonly keys: ReadonlyMap<string, Facts['key.introduced']>;
  /** What the identity provider last said of each person. */
  readonly people: ReadonlyMap<string, { groups: string[]; issuedAt: number }>;
  readonly removedAt: ReadonlyMap<string, number>;
  /** The revision since which each principal has had standing. Sessions from before it stay ended. */
  readonly since: ReadonlyMap<string, number>;
  readonly restored?: { revision: number; at: number };
  /** When each workspace's shadow period ends. */
  readonly shadows: ReadonlyMap<string, number>;
  /** Tool digests by name, for each MCP server. */
  readonly pins: ReadonlyMap<string, Readonly<Record<string, string>>>;
  readonly connections: Connections;
  /** Assumptions and bets that are broken, and the last episode heard of each that ever was. */
  readonly broken: ReadonlySet<string>;
  readonly episodes: ReadonlyMap<string, number>;
  readonly proposals: ReadonlyMap<string, OpenProposal>;
  /** Proposals that were turned down, which are not made again. */
  readonly declined: ReadonlySet<string>;
  /** The latest change of VALUES or models that was put to the tests. */
  readonly amendment?: Amendment;
}

const NO_CHARTER = { org: '', members: {}, workspaces: {}, groups: {}, workloads: {} } as Charter;

export function initialControl(): Control {
  return {
    ...initialLearnt(),
    revision: -1,
    charter: NO_CHARTER,
    demotions: [],
    versions: [],
    tokens: new Map(),
    tokenIds: new Set(),
    paused: new Set(),
    keys: new Map(),
    people: new Map(),
    removedAt: new Map(),
    since: new Map(),
    shadows: new Map(),
    pins: new Map(),
    connections: new Map(),
    broken: new Set(),
    episodes: new Map(),
    proposals: new Map(),
    declined: new Set(),
  };
}

export function versionOf(control: Control): number {
  return control.versions.length;
}

export function pauseKey(workspace: string, agent?: string): string {
  return agent === undefined ? workspace : `${workspace}/${agent}`;
}

export function evolveControl(before: Control, event: Event): Control {
  const control = {
    ...before,
    ...changesBy(before, event),
    ...learntBy(before, event),
    revision: event.revision,
  };
  return control.charter === before.charter && control.people === before.people ? control : restand(control);
}

function changesBy(control: Control, event: Event): Partial<Control> {
  switch (event.type) {
    case 'charter.applied': {
      const { version, hash, commit, charter } = event.facts;
      const applied = { version, hash, commit, at: event.at, by: event.principal, revision: event.revision };
      return {
        charter: underDemotions(charter as Charter, control.demotions),
        versions: [...control.versions, applied],
        connections: reconnect(control.connections, charter as Charter, { by: applied.by, at: applied.at }),
        ...((charter as Charter).oidc?.issuer !== control.charter.oidc?.issuer && withoutProvider(control)),
      };
    }
    case 'trust.demoted': {
      const demoted = demotedBy(event);
      return {
        charter: underDemotions(control.charter, [demoted]),
        demotions: [...control.demotions, demoted],
      };
    }
    case 'amendment.proposed': {
      const { files, charter, ...amendment } = event.facts;
      return { amendment: { ...amendment, revision: event.revision } };
    }
    case 'amendment.settled':
      return { amendment: { ...control.amendment!, end: event.facts.reason } };
    case 'token.created': {
      const { token: id, hash, replaces, ...terms } = event.facts;
      const live = keep(
        control.tokens,
        (token) => token.id !== replaces && (token.expiresAt ?? Infinity) > event.at,
      );
      return withTokens(live.set(hash, { id, at: event.at, ...terms }));
    }
    case 'token.revoked':
      return withTokens(keep(control.tokens, ({ id, parent }) => ![id, parent].includes(event.facts.token)));
    case 'pause.set':
      return { paused: new Set(control.paused).add(pauseKey(event.workspace, event.facts.agent)) };
    case 'pause.lifted':
      return { paused: control.paused.difference(new Set([pauseKey(event.workspace, event.facts.agent)])) };
    case 'key.introduced':
      return { keys: new Map(control.keys).set(event.facts.key, event.facts) };
    case 'person.seen': {
      const { name, ...seen } = event.facts;
      return { people: new Map(control.people).set(name, seen) };
    }
    case 'person.removed': {
      const { name } = event.facts;
      return {
        people: keep(control.people, (_, person) => person !== name),
        removedAt: new Map(control.removedAt).set(name, event.at),
        since: keep(control.since, (_, principal) => principal !== `member:${name}`),
        ...withTokens(keep(control.tokens, ({ member }) => member !== name)),
      };
    }
    case 'system.restored':
      return {
        restored: { revision: event.revision, at: event.at },
        paused: control.paused.union(new Set(Object.keys(control.charter.workspaces))),
        people: new Map(),
        shadows: new Map(),
        ...withTokens(new Map()),
      };
    case 'assumption.broken':
    case 'assumption.restored': {
      const { id, episode } = event.facts;
      const broken = new Set(control.broken).add(id);
      if (event.type === 'assumption.restored') broken.delete(id);
      return { broken, episodes: new Map(control.episodes).set(id, episode) };
    }
    case 'shadow.set':
      return { shadows: new Map(control.shadows).set(event.workspace, event.facts.until) };
    case 'tools.pinned': {
      const { server, tools } = event.facts;
      return { pins: new Map(control.pins).set(server, { ...control.pins.get(server), ...tools }) };
    }
    case 'proposal.made': {
      const proposal = {
        ...event.facts,
        workspace: event.workspace,
        by: event.principal,
        revision: event.revision,
      };
      return { proposals: new Map(control.proposals).set(proposal.id, proposal) };
    }
    case 'proposal.settled': {
      const { id, state } = event.facts;
      return {
        proposals: keep(control.proposals, (proposal) => proposal.id !== id),
        declined: state === 'rejected' ? new Set(control.declined).add(id) : control.declined,
      };
    }
    default:
      return {};
  }
}

/** Forgets all that rests on the word of an identity provider. A sign-in with no parent token came from one. */
function withoutProvider({ tokens }: Control): Partial<Control> {
  return { people: new Map(), ...withTokens(keep(tokens, ({ use, parent }) => !use || !!parent)) };
}

/** Someone who loses their standing loses their tokens and sessions, even if they are later given it back. */
function restand(control: Control): Control {
  const since = new Map(
    principalsOf(control).map((name) => [name, control.since.get(name) ?? control.revision]),
  );
  return {
    ...control,
    since,
    ...withTokens(keep(control.tokens, ({ member }) => since.has(`member:${member}`))),
  };
}

function withTokens(tokens: ReadonlyMap<string, Token>): Pick<Control, 'tokens' | 'tokenIds'> {
  return { tokens, tokenIds: new Set(tokens.values().map(({ id }) => id)) };
}

function keep<Value>(
  map: ReadonlyMap<string, Value>,
  test: (value: Value, key: string) => boolean,
): Map<string, Value> {
  return new Map(map.entries().filter(([key, value]) => test(value, key)));
}
