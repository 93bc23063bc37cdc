import { kindOf, type Event, type Facts, type Micros } from '@charter/contracts';
import { DEFAULT_APPROVERS } from '@charter/permissions';
import { noteDecision, noteReferral } from './doubts.ts';
import {
  callOf,
  lineage,
  type ClosedSession,
  type OpenAction,
  type Session,
  type Tree,
  type UsedKey,
} from './tree.ts';

const ENDED_KEPT = 64;

/** Updates the tree in place: copying it for each event would make a busy tree slower as it grows. */
export function evolveTree(tree: Tree, event: Event): Tree {
  if ('control' in event.facts) tree.cites = Math.max(tree.cites, event.facts.control);
  switch (event.type) {
    case 'session.started':
      start(tree, event);
      break;
    case 'session.timed-out':
    case 'session.ended':
      stop(tree, event.facts.session, event.type === 'session.ended' ? 'ended' : 'timed-out');
      break;
    case 'grant.issued': {
      const { session: id, rule, grant, signed, charter } = event.facts;
      const session = sessionIn(tree, id);
      if (session.grantsUnder !== charter) session.grants.clear();
      session.grantsUnder = charter;
      session.grants.set(rule, { id: grant, signed });
      break;
    }
    case 'action.proposed': {
      const { reason, approvers, expiresAt, overLimit, rule, charter } = event.facts;
      open(tree, event.facts, event.revision).proposal = {
        reason,
        approvers,
        expiresAt,
        overLimit,
        rule,
        charter,
        at: event.at,
      };
      const { id, grounds = [], challenge } = event.facts;
      if (challenge) actionIn(tree, id).challenge = { ...challenge, grounds: grounds.map((one) => one.id) };
      tree.waiting++;
      break;
    }
    case 'challenge.cleared': {
      const { about, grant, signed, ...ruling } = event.facts;
      allow(tree, about, { grant, signed }).ruling = ruling;
      break;
    }
    case 'challenge.referred':
      noteReferral(tree, event.facts.about, event.facts.finding);
      refer(tree, event.facts);
      break;
    case 'run.admitted':
      sessionIn(tree, event.facts.session).runTokenHash = event.facts.tokenHash;
      break;
    case 'tokens.charged':
      for (const session of lineage(tree, event.facts.session)) session.spent += event.facts.cost;
      tree.closed.set(event.facts.charge, true);
      break;
    case 'action.authorised': {
      const action = tree.actions.get(event.facts.id) ?? open(tree, event.facts, event.revision);
      action.state = 'running';
      action.claim = { at: event.at, deadline: event.facts.deadline, control: event.facts.control };
      charge(tree, action, action.call.price);
      break;
    }
    case 'action.denied':
      noteEnded(tree, event.facts.id);
      break;
    case 'action.voided':
      unclaim(tree, actionIn(tree, event.facts.id));
      break;
    case 'action.lost': {
      const action = actionIn(tree, event.facts.id);
      if (action.state === 'pending') tree.waiting--;
      action.state = 'unknown';
      break;
    }
    case 'action.finished': {
      const action = actionIn(tree, event.facts.id);
      const heard =
        !event.facts.undelivered && action.state === 'running' && (!action.proposal || !!action.call.runner);
      conclude(tree, action, event.facts.outcome === 'done', heard);
      break;
    }
    case 'action.resolved':
      // Once a person has said that it did not happen, trying again is a new call.
      conclude(tree, actionIn(tree, event.facts.id), event.facts.done, !event.facts.done);
      break;
    case 'action.delivered':
      forget(tree, event.facts.id);
      break;
    case 'permission.requested': {
      const { agent, ...request } = event.facts;
      tree.requests.set(request.id, request);
      sessionIn(tree, request.session).holds++;
      tree.waiting++;
      break;
    }
    case 'approval.granted':
      noteDecision(tree, event.facts.about, true);
      approve(tree, event);
      break;
    case 'approval.counted': {
      const matter = tree.requests.get(event.facts.about) ?? actionIn(tree, event.facts.about);
      const others = matter.counted?.filter(({ by }) => by !== event.principal) ?? [];
      matter.counted = [...others, { by: event.principal, at: event.at, assumes: event.facts.assumes }];
      break;
    }
    case 'approval.rejected':
      noteDecision(tree, event.facts.about, false);
      withdraw(tree, event.facts.about);
      break;
    case 'approval.lapsed':
      withdraw(tree, event.facts.about);
      break;
  }
  return tree;
}

function sessionIn(tree: Tree, id: string): Session {
  const session = tree.sessions.get(id);
  if (!session) throw new Error(`Session ${id} is not open`);
  return session;
}

function actionIn(tree: Tree, id: string): OpenAction {
  const action = tree.actions.get(id);
  if (!action) throw new Error(`Action ${id} is not open`);
  return action;
}

function start(tree: Tree, { facts, workspace, principal, revision }: Event<'session.started'>): void {
  const { session: id, startedWith, control, charter, trigger, ...terms } = facts;
  tree.root ??= { id, workspace, owner: principal, startedWith, control, trigger };
  if (terms.run) tree.root.runs = (tree.root.runs ?? 0) + 1;
  if (terms.parent) sessionIn(tree, terms.parent).holds++;
  const fresh = { spent: 0, granted: [], grants: new Map(), grantsUnder: charter, holds: 0 };
  tree.sessions.set(id, { id, state: 'live', revision, ...terms, ...fresh });
}

function stop(tree: Tree, id: string, state: 'ended' | 'timed-out'): void {
  const session = sessionIn(tree, id);
  session.state = state;
  release(tree, session, 0);
}

/** Closes a session that has stopped once nothing needs it. The root stays, so that it can still be ended. */
function release(tree: Tree, session: Session, holds: number): void {
  session.holds -= holds;
  if (session.state === 'live' || session.holds > 0 || !session.parent) return;
  const { state, agent, tokenHash } = session;
  tree.sessions.delete(session.id);
  tree.closed.set(session.id, { state, agent, tokenHash } satisfies ClosedSession);
  for (const [id, reply] of tree.undelivered) if (reply.session === session.id) forget(tree, id);
  release(tree, sessionIn(tree, session.parent), 1);
}

function open(
  tree: Tree,
  facts: Facts['action.proposed' | 'action.authorised'],
  revision: number,
): OpenAction {
  const { id, digest, key, joinable } = facts;
  const action: OpenAction = {
    call: callOf(facts),
    repeat: { digest, key, joinable },
    state: 'pending',
    revision,
  };
  tree.actions.set(id, action);
  sessionIn(tree, facts.session).holds++;
  if (key) tree.closed.set(key.id, { action: id, asked: key.asked } satisfies UsedKey);
  if (joinable && digest) tree.joinable.set(digest, id);
  return action;
}

function charge(tree: Tree, action: OpenAction, amount: Micros): void {
  if (amount !== 0) for (const session of lineage(tree, action.call.session)) session.spent += amount;
}

/** A voided call is decided again in the same append, under the same id, so its key stays bound to it. */
function unclaim(tree: Tree, action: OpenAction): void {
  charge(tree, action, -action.call.price);
  action.claim = undefined;
  if (action.approval) action.state = 'approved';
  else close(tree, action, true);
}

function conclude(tree: Tree, action: OpenAction, done: boolean, heard: boolean): void {
  if (!done && action.claim) charge(tree, action, -action.call.price);
  close(tree, action, heard);
}

function close(tree: Tree, { call, repeat }: OpenAction, heard: boolean): void {
  tree.actions.delete(call.id);
  noteEnded(tree, call.id);
  if (repeat.joinable && repeat.digest) {
    if (heard) tree.joinable.delete(repeat.digest);
    else tree.undelivered.set(call.id, { session: call.session, digest: repeat.digest });
  }
  release(tree, sessionIn(tree, call.session), 1);
}

function noteEnded({ ended }: Tree, id: string): void {
  if (ended.push(id) > ENDED_KEPT) ended.shift();
}

function forget(tree: Tree, id: string): void {
  const reply = tree.undelivered.get(id);
  if (reply) tree.joinable.delete(reply.digest);
  tree.undelivered.delete(id);
}

function approve(tree: Tree, { facts, at }: Event<'approval.granted'>): void {
  const { about, grant, signed, assumes } = facts;
  const request = tree.requests.get(about);
  if (request) {
    const session = sessionIn(tree, request.session);
    const expiresAt = request.lasts === undefined ? undefined : at + request.lasts;
    const rule = { id: about, pattern: request.permission, delegatable: false, approvers: [], expiresAt };
    session.granted = [
      ...session.granted.filter((one) => (one.expiresAt ?? Infinity) > at),
      { ...rule, mode: 'auto', ...(assumes && { assumes, approvers: [...DEFAULT_APPROVERS] }) },
    ];
    withdraw(tree, about);
  } else allow(tree, about, { grant, signed, assumes });
}

function allow(tree: Tree, about: string, approval: OpenAction['approval']): OpenAction {
  tree.waiting--;
  return Object.assign(actionIn(tree, about), { state: 'approved', approval, challenge: undefined });
}

/** Also takes back a clearance that no longer held when it was claimed. */
function refer(tree: Tree, { about, approvers, overLimit }: Facts['challenge.referred']): void {
  const action = actionIn(tree, about);
  if (action.state === 'approved') tree.waiting++;
  const proposal = { ...action.proposal, approvers, overLimit };
  Object.assign(action, {
    state: 'pending',
    proposal,
    challenge: undefined,
    ruling: undefined,
    approval: undefined,
  });
}

function withdraw(tree: Tree, about: string): void {
  if (kindOf(about) === 'act') {
    const action = actionIn(tree, about);
    if (action.state === 'pending') tree.waiting--;
    return close(tree, action, false);
  }
  const request = tree.requests.get(about);
  if (!request) throw new Error(`Request ${about} is not open`);
  tree.requests.delete(about);
  tree.waiting--;
  release(tree, sessionIn(tree, request.session), 1);
}
