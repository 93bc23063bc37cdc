import {
  approversOf,
  assumedBy,
  bySession,
  chainOf,
  lineage,
  pauseOf,
  requestStalenessOf,
  rootFacts,
  spell,
  stalenessOf,
  standingVotes,
  versionOf,
  type OpenAction,
  type Vote,
} from '@charter/authority';
import {
  asKind,
  attribute,
  byService,
  mayDecide,
  Problem,
  quorumOf,
  withoutQuorum,
  type Approvers,
  type Draft,
  type Grant,
  type SettleRequest,
} from '@charter/contracts';
import { parsePattern, requestApprovers } from '@charter/permissions';
import { checkRoomToWait, type Decided, type Setting } from './calls.ts';
import { grantId } from './grants.ts';
import { activeLineage } from './identity.ts';

type Args = Record<string, unknown>;

export function lapsed({ tree }: Pick<Setting, 'tree'>, about: string, reason: string): Draft {
  return {
    type: 'approval.lapsed',
    by: byService('policy', rootFacts(tree).workspace),
    facts: { about, reason },
  };
}

export function decideRequest(
  { tree, control, now }: Setting,
  request: { id: string; session: string; agent: string; permission: string; reason: string; lasts?: number },
): Decided<string> {
  const { reason, ...facts } = request;
  const { session, lasts } = request;
  const line = activeLineage(control, tree, session, now);
  const by = bySession(tree, session);
  const permission = spell(control, by.workspace, request.permission);
  parsePattern(permission);
  const open = tree.requests
    .values()
    .find((one) => one.session === session && one.permission === permission && one.lasts === lasts);
  if (open) return { drafts: [], reply: asKind('apr', open.id) };
  const asked = requestApprovers(chainOf(control, by.workspace, line), permission, now);
  if ('refused' in asked) throw new Problem('forbidden', asked.refused);
  checkRoomToWait(tree);
  const terms = {
    approvers: approversOf(tree, asked.approvers),
    expiresAt: now + control.charter.approvalTimeout,
  };
  return {
    drafts: [
      { type: 'permission.requested', by, content: { reason }, facts: { ...facts, permission, ...terms } },
    ],
    reply: asKind('apr', request.id),
  };
}

export function refusalOf({ caller }: SettleRequest, approvers: Approvers): string | undefined {
  if (mayDecide(caller, approvers)) return undefined;
  if (caller.kind !== 'member') return 'Only a person may decide this, never an agent.';
  return `Only these may decide this: ${withoutQuorum(approvers)
    .map((roles) => roles.join(' or '))
    .join(', who is also ')}.`;
}

export function alreadySettled(id: string): Problem {
  return new Problem(
    'conflict',
    `${id} is not waiting for a decision. If it ever was, \`charter why ${id}\` shows how it ended.`,
  );
}

/** What a person is asked to decide. */
interface Matter {
  about: string;
  session: string;
  approvers: Approvers;
  counted: Vote[] | undefined;
  staleness: string | undefined;
  terms: Pick<Grant, 'scope' | 'constraints' | 'expiresAt'>;
}

function matterOf(setting: Setting, id: string, args: Args | undefined): Matter | undefined {
  const { tree, now } = setting;
  const request = tree.requests.get(asKind('req', id));
  if (request) {
    const { session, approvers, permission: scope, lasts = Infinity } = request;
    const expiresAt = Math.min(now + lasts, tree.sessions.get(session)?.expiresAt ?? now);
    const staleness = requestStalenessOf(setting, request);
    return {
      about: request.id,
      session,
      approvers,
      counted: request.counted,
      staleness,
      terms: { scope, constraints: {}, expiresAt },
    };
  }
  const action = tree.actions.get(asKind('act', id));
  if (action?.state !== 'pending' || !action.proposal) return undefined;
  const { id: about, session } = action.call;
  const { approvers } = action.proposal;
  return {
    about,
    session,
    approvers,
    counted: action.counted,
    staleness: stalenessOf(setting, action, args),
    terms: termsOf(action),
  };
}

/** What a grant for this one call says. */
export function termsOf({ call, proposal, repeat }: OpenAction): Matter['terms'] {
  const { id, permission: scope, definition, observed } = call;
  const constraints = {
    rule: proposal?.rule,
    call: { id, digest: repeat.digest ?? '', definition, observed },
  };
  return { scope, constraints, expiresAt: proposal?.expiresAt ?? 0 };
}

/** Gives the id of what was decided, or a refusal. A refusal may have something to record too. */
export function decideSettlement(
  setting: Setting,
  request: SettleRequest,
  args: Args | undefined,
): Decided<string | Problem> {
  const { tree, control, signing } = setting;
  const { caller, id, approve } = request;
  const matter = matterOf(setting, id, args);
  if (!matter) return { drafts: [], reply: alreadySettled(id) };
  const { about, session, staleness } = matter;
  const by = attribute(caller);

  const reason = refusalOf(request, matter.approvers);
  if (reason)
    return {
      drafts: [{ type: 'approval.refused', by, facts: { about, reason } }],
      reply: new Problem('forbidden', reason),
    };
  if (staleness) {
    return {
      drafts: [lapsed(setting, about, staleness)],
      reply: new Problem('conflict', `${id} is stale, so nothing will run. ${staleness}`),
    };
  }
  const content = request.reason === undefined ? undefined : { reason: request.reason };
  if (!approve)
    return { drafts: [{ type: 'approval.rejected', by, content, facts: { about } }], reply: about };

  const paused = pauseOf(control, by.workspace, lineage(tree, session));
  if (paused)
    return { drafts: [], reply: new Problem('conflict', `${paused} Run \`charter resume\`, then approve.`) };
  const broken = request.assumes?.find((one) => control.broken.has(one));
  if (broken)
    return {
      drafts: [],
      reply: new Problem('conflict', `${broken} is broken, so nothing new can rest on it.`),
    };
  const votes = standingVotes(control, by.workspace, matter.approvers, matter.counted);
  if (votes.some((vote) => vote.by === by.principal))
    return {
      drafts: [],
      reply: new Problem('conflict', 'Your approval is already counted. Someone else must approve too.'),
    };
  if (votes.length + 1 < quorumOf(matter.approvers)) {
    const facts = { about, assumes: request.assumes };
    return { drafts: [{ type: 'approval.counted', by, content, facts }], reply: about };
  }
  const assumes = assumedBy([...votes, request]);
  const charter = versionOf(control);
  const approval = { id: asKind('apr', about), by: by.principal };
  const grant: Grant = {
    id: grantId(session, about),
    workspace: by.workspace,
    session,
    ...matter.terms,
    constraints: { ...matter.terms.constraints, assumes },
    charter,
    approval,
  };
  const facts = { about, grant: grant.id, charter, assumes, signed: signing.sign(JSON.stringify(grant)) };
  return { drafts: [{ type: 'approval.granted', by, content, facts }], reply: about };
}
