import {
  inactivityOf,
  lapseOf,
  lineage,
  standingOf,
  workspacesOf,
  type ClosedSession,
  type Control,
  type Session,
  type Tree,
} from '@charter/authority';
import { own } from '@charter/charter';
import {
  byService,
  ORG,
  Problem,
  type Caller,
  type Credential,
  type Draft,
  type MemberCaller,
  type SessionCaller,
  type WorkloadCaller,
} from '@charter/contracts';

type Person = Extract<Credential, { kind: 'person' }>;

function unknownToken(): Problem {
  return new Problem(
    'unauthenticated',
    'This token is not known, has expired or was revoked. Get a new one.',
  );
}

/** A workspace that is out of reach looks the same as one that does not exist. */
function chooseWorkspace(control: Control, reachable: string[], wanted: string | undefined): string {
  const { defaultWorkspace } = control.charter;
  const workspace = wanted ?? (reachable.includes(defaultWorkspace) ? defaultWorkspace : reachable[0]);
  if (workspace !== undefined && reachable.includes(workspace)) return workspace;
  throw new Problem(
    'forbidden',
    `You have no workspace named ${workspace}. Yours are: ${reachable.join(', ')}.`,
  );
}

export function memberCaller(control: Control, name: string, wanted?: string, token?: string): MemberCaller {
  const reachable = workspacesOf(control, name);
  const workspace = reachable.length > 0 ? chooseWorkspace(control, reachable, wanted) : undefined;
  const standing = workspace === undefined ? undefined : standingOf(control, name, workspace);
  if (workspace === undefined || !standing) {
    throw new Problem(
      'unauthenticated',
      `${name} is not a member, nor in a group that the charter gives a tier.`,
    );
  }
  const administers = standingOf(control, name)?.tier === 'executive';
  return { kind: 'member', name, ...standing, workspace, administers, token };
}

export function tokenCaller(
  control: Control,
  hash: string,
  wanted: string | undefined,
  now: number,
): MemberCaller {
  const token = control.tokens.get(hash);
  if (!token || token.use === 'link' || now >= (token.expiresAt ?? Infinity)) throw unknownToken();
  return memberCaller(control, token.member, wanted, token.id);
}

/** Someone who has been removed stays out until they hold a token again, whatever charters follow. */
export function slackCaller(control: Control, user: string, workspace?: string): MemberCaller {
  const { members } = control.charter;
  const name = Object.keys(members).find((each) => members[each]?.slack?.toUpperCase() === user);
  if (name === undefined)
    throw new Problem(
      'unauthenticated',
      'No member of the charter has your Slack id, so you cannot decide this.',
    );
  if (control.removedAt.has(name) && !control.tokens.values().some(({ member }) => member === name))
    throw new Problem(
      'unauthenticated',
      `You were removed. An executive can let you back in with \`charter token create ${name}\`.`,
    );
  return memberCaller(control, name, workspace);
}

export function workloadCaller(control: Control, name: string, wanted?: string): WorkloadCaller {
  const workload = own(control.charter.workloads, name);
  if (!workload) throw new Problem('unauthenticated', `The charter has no workload named ${name}.`);
  return { kind: 'workload', name, workspace: chooseWorkspace(control, workload.workspaces, wanted) };
}

/** The name that a signed-in person has in the record: a member's, if the charter gives that member their address. */
export function personName(control: Control, claimed: string): string {
  const { members } = control.charter;
  const address = claimed.toLowerCase();
  const member = Object.keys(members).find((name) => members[name]?.email?.toLowerCase() === address);
  if (member === undefined && own(members, address)) {
    throw new Problem('unauthenticated', `The member ${address} has no \`email\` that matches this sign-in.`);
  }
  return member ?? address;
}

/** Records a person's groups when they change. Only those that the charter names are kept. */
export function decideSighting(control: Control, name: string, person: Person): Draft[] {
  // A backup cannot know who was removed after it was made.
  const cutOff = Math.max(control.removedAt.get(name) ?? -Infinity, control.restored?.at ?? -Infinity);
  if (person.issuedAt <= cutOff) throw unknownToken();
  const groups = [...new Set(person.groups)].filter((group) => own(control.charter.groups, group)).sort();
  const known = control.people.get(name);
  // An older token must not bring back groups that a newer one has taken away.
  if (known && known.issuedAt >= person.issuedAt) return [];
  if (groups.join('\n') === (known?.groups ?? []).join('\n')) return [];
  return [
    { type: 'person.seen', by: byService('policy', ORG), facts: { name, groups, issuedAt: person.issuedAt } },
  ];
}

/** The caller as the control stream has them now, which may be later than when the gateway identified them. */
export function asOfNow<Kind extends Caller>(control: Control, caller: Kind): Kind {
  if (caller.kind === 'session') return caller;
  if (caller.kind === 'workload') return workloadCaller(control, caller.name, caller.workspace) as Kind;
  if (caller.token && !control.tokenIds.has(caller.token)) throw unknownToken();
  return memberCaller(control, caller.name, caller.workspace, caller.token) as Kind;
}

function overBecause(why: string): Problem {
  return new Problem('unauthenticated', `This session is over: ${why}. Spawn a new one.`);
}

export function sessionCaller(
  control: Control,
  tree: Tree,
  { session: id, hash }: Extract<Credential, { kind: 'session' }>,
  found: Session | ClosedSession | undefined,
  wanted: string | undefined,
  now: number,
): SessionCaller {
  if (!tree.root || !found) throw unknownToken();
  if (hash !== found.tokenHash && !('id' in found && hash === found.runTokenHash)) throw unknownToken();
  const { workspace, owner } = tree.root;
  const open = 'id' in found;
  const lapse =
    found.state === 'ended'
      ? 'it was ended'
      : lapseOf(control, tree, lineage(tree, open ? id : tree.root.id));
  if (lapse) throw overBecause(lapse);
  chooseWorkspace(control, [workspace], wanted);
  const timedOut = !open || found.state !== 'live' || now >= found.expiresAt;
  return { kind: 'session', session: id, agent: found.agent, owner, workspace, timedOut };
}

/** A session may act as one that it has spawned, whose authority lies within its own. */
export function descendantCaller(
  control: Control,
  tree: Tree,
  caller: SessionCaller,
  id: string,
  now: number,
): SessionCaller {
  const line = lineage(tree, id);
  const session = line.at(-1);
  if (!session || !line.some((one) => one.id === caller.session) || lapseOf(control, tree, line))
    throw new Problem('forbidden', `${id} is not a live session that you spawned.`);
  return { ...caller, session: id, agent: session.agent, timedOut: !!inactivityOf(control, tree, line, now) };
}

/** A session that may still act, with its ancestors, root first. */
export function activeLineage(control: Control, tree: Tree, id: string, now: number): Session[] {
  const line = lineage(tree, id);
  const why = line.length === 0 ? 'it was ended or has timed out' : inactivityOf(control, tree, line, now);
  if (why) throw overBecause(why);
  return line;
}
