import type { Control, Tree } from '@charter/authority';
import { own } from '@charter/charter';
import {
  kindOf,
  Problem,
  rootOf,
  sessionStreamOf,
  signalStreamOf,
  type Event,
  type MemberCaller,
  type Tier,
} from '@charter/contracts';

const UNDER_A_ROOT = ['ses', 'act', 'apr', 'req'];

function rootSessionOf(id: string): string {
  return `ses_${rootOf(id)}`;
}

/**
 * An export holds every workspace that there has ever been, so a list that happens to name all of today's is
 * not enough.
 */
export function checkMayExport({ charter, people }: Control, { name }: MemberCaller): void {
  const member = own(charter.members, name);
  const standings: ({ tier?: Tier; limited?: true } | undefined)[] = member
    ? [member]
    : (people.get(name)?.groups ?? []).map((group) => own(charter.groups, group));
  const auditing = standings.filter((one) => one?.tier === 'auditor' || one?.tier === 'executive');
  if (auditing.length === 0)
    throw new Problem('forbidden', 'Only an auditor or an executive may export the log.');
  if (auditing.every((one) => one?.limited)) {
    throw new Problem(
      'forbidden',
      'An export holds every workspace, and the charter limits you with `workspaces`. `charter receipt` proves any action in yours.',
    );
  }
}

/** The streams in which a record of this id could be. Each names the key that seals its content. */
export function holdersOf(id: string): string[] {
  if (kindOf(id) === 'ses') return [sessionStreamOf(id)];
  return [
    signalStreamOf(id),
    ...['work', 'record', 'question', 'deliberation', 'import'].map((kind) => `${kind}-${id}`),
  ];
}

export function checkMayErase({ tier }: MemberCaller, id: string): void {
  if (tier !== 'executive') throw new Problem('forbidden', 'Only an executive may erase content.');
  if (kindOf(id) === 'mem') throw new Problem('invalid', `A memory is erased by \`charter forget ${id}\`.`);
  if (UNDER_A_ROOT.includes(kindOf(id)) && id !== rootSessionOf(id)) {
    throw new Problem(
      'invalid',
      `${id} shares one key with all else under its root session. To erase all of that, erase ${rootSessionOf(id)}.`,
    );
  }
}

/** Repeats are recognised, and approvals are bound, by digests under the key, so it must outlive their use. */
export function useOfKey({ root, sessions, actions }: Tree): string | undefined {
  if (root && sessions.get(root.id)?.state === 'live')
    return `${root.id} is still live. End it first, with \`charter end ${root.id}\`.`;
  const open = actions.values().find(({ state }) => state !== 'unknown');
  return open && `${open.call.id} has not ended yet. Wait for it, or reject it.`;
}

export const ENDINGS = [
  'session.ended',
  'session.timed-out',
  'signal.received',
  'work.closed',
  'deliberation.concluded',
  'run.imported',
] as const;
export type Ending = Event<(typeof ENDINGS)[number]>;

/** The record whose retention period this event starts. */
export function endedBy({ facts }: Ending): string | undefined {
  if ('id' in facts) return facts.id;
  return facts.session === rootSessionOf(facts.session) ? facts.session : undefined;
}
