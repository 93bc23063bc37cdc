import type { Event, Grant, OutputOf, Receipt, verbs } from '@charter/contracts';
import { matches } from '@charter/permissions';
import {
  insist,
  leafHash,
  openCheckpoint,
  provesConsistency,
  provesInclusion,
  readLine,
  type Checkpoint,
} from '@charter/proofs';
import { checkDisclosed, faultOf, isGranting, openGrant, type Finding } from './evidence.ts';
import type { Trust } from './export.ts';

export interface Proven {
  receipt: string;
  action: string;
  permission: string;
  at: string;
  owner: string;
  /** Root first. */
  sessions: { id: string; agent: string }[];
  /** Left out if it was never authorised. */
  grant?: Pick<Grant, 'id' | 'scope' | 'charter'> & { approvedBy?: string };
  /** As of the checkpoint. */
  state: string;
  args?: unknown;
  result?: unknown;
  checkpoint: Pick<Checkpoint, 'size' | 'root' | 'at'>;
}

type Deciding = Event<'action.authorised' | 'action.proposed' | 'action.denied' | 'action.shadowed'>;

const STATES: Partial<Record<Event['type'], string>> = {
  'action.denied': 'denied',
  'action.proposed': 'pending',
  'action.authorised': 'running',
  'action.shadowed': 'run in a shadow period',
  'action.lost': 'unknown',
  'approval.rejected': 'rejected',
  'approval.lapsed': 'stale',
};

function stateAfter(event: Event): string | undefined {
  if (event.type === 'action.finished') return event.facts.outcome;
  if (event.type === 'action.resolved') return event.facts.done ? 'done' : 'failed';
  return STATES[event.type];
}

function lineageOf(events: readonly Event[], id: string | undefined): Event<'session.started'>[] {
  if (id === undefined) return [];
  const at = events.findIndex(({ type, facts }) => type === 'session.started' && facts.session === id);
  insist(at >= 0, `The start of the session ${id} is missing.`);
  const start = events[at] as Event<'session.started'>;
  return [...lineageOf(events.slice(0, at), start.facts.parent), start];
}

function grantOf({ facts, at }: Event<'action.authorised'>, grants: readonly Grant[]): Proven['grant'] {
  const grant = grants.find(({ id }) => id === facts.grant);
  insist(grant, `The grant ${facts.grant} is missing.`);
  const { id, scope, charter, session, constraints, approval, expiresAt } = grant;
  const covered = facts.approval
    ? constraints.call?.id === facts.id && scope === facts.permission
    : constraints.rule === facts.rule &&
      [facts.permission, ...(facts.harness?.also ?? [])].some((one) => matches(scope, one));
  insist(
    covered && session === facts.session && at < expiresAt,
    `The grant ${id} does not cover the action.`,
  );
  return { id, scope, charter, approvedBy: approval?.by };
}

function readReceipt({ receipt, records, checkpoint: signed }: Receipt, { keys }: Trust): Proven {
  const { checkpoint, trusted } = openCheckpoint(signed, keys);
  const contents: Pick<Proven, 'args' | 'result'> = {};
  const isOwn = ({ facts }: Event): boolean =>
    ('about' in facts ? facts.about : 'id' in facts && facts.id) === receipt;
  let last = -1;
  const events = records.map(({ line, proof }) => {
    const { index, hash, data, content } = readLine(line);
    insist(
      provesInclusion(proof, leafHash(hash), index, checkpoint),
      `Event ${index} is not in the log that the checkpoint signed.`,
    );
    insist(index > last, 'The events are out of order.');
    last = index;
    const event = JSON.parse(data) as Event;
    checkDisclosed(event, content);
    if (typeof content === 'object' && isOwn(event)) {
      const { args = contents.args, result } = JSON.parse(content.json) as typeof contents;
      Object.assign(contents, { args, result });
    }
    return event;
  });

  const own = events.filter(isOwn);
  const first = own.find(
    (event): event is Deciding => event.type.startsWith('action.') && 'permission' in event.facts,
  );
  insist(first, `It holds no decision about ${receipt}.`);
  const claim = own.findLast((event) => event.type === 'action.authorised');
  const state = own.map(stateAfter).findLast(Boolean)!;
  insist(claim || !own.some(({ type }) => type === 'action.finished'), 'Its authorisation is missing.');
  const grants = events.filter(isGranting).map((event) => openGrant(event, trusted));
  const { size, root, at } = checkpoint;
  return {
    receipt,
    action: first.facts.action,
    permission: first.facts.permission,
    at: new Date(first.at).toISOString(),
    owner: first.principal,
    sessions: lineageOf(events, first.facts.session).map(({ facts }) => ({
      id: facts.session,
      agent: facts.agent,
    })),
    grant: claim && grantOf(claim, grants),
    state,
    ...contents,
    checkpoint: { size, root, at },
  };
}

export function verifyReceipt(receipt: Receipt, trust: Trust): Finding<Proven> {
  try {
    return { ok: true, ...readReceipt(receipt, trust) };
  } catch (error) {
    return faultOf(error);
  }
}

export interface Attested {
  checkpoint: Proven['checkpoint'];
  extends?: number;
}

/** Checks a checkpoint's signature and, given an earlier one, the proof that the log has only grown since. */
export function verifyCheckpoint(
  file: OutputOf<typeof verbs.checkpoint>,
  { keys, earlier }: Trust,
): Finding<Attested> {
  try {
    const { checkpoint, trusted } = openCheckpoint(file.checkpoint, keys);
    insist(file.size === checkpoint.size, 'Its size is not the one that was signed.');
    const before =
      earlier && openCheckpoint(earlier, [...trusted.values()], 'The earlier checkpoint').checkpoint;
    if (before) {
      insist(
        file.extends?.size === before.size,
        'It holds no proof for that earlier checkpoint. Take it with --checkpoint.',
      );
      insist(
        provesConsistency(file.extends.proof, before, checkpoint),
        `History was rewritten: the first ${before.size} events are not those that were signed at ${before.at}.`,
      );
    }
    const { size, root, at } = checkpoint;
    return { ok: true, checkpoint: { size, root, at }, extends: before?.size };
  } catch (error) {
    return faultOf(error);
  }
}
