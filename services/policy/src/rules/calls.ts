import {
  approversOf,
  assess,
  bySession,
  callOf,
  canDeliberate,
  doubtAbout,
  inactivityOf,
  isCurrent,
  isShadowed,
  lineage,
  refuse,
  rivalOf,
  rootFacts,
  versionOf,
  type Control,
  type Session,
  type Tree,
} from '@charter/authority';
import { own } from '@charter/charter';
import {
  asKind,
  CLAIM_GRACE,
  LIMITS,
  Problem,
  type Authorisation,
  type AuthoriseRequest,
  type Basis,
  type Call,
  type CallRequest,
  type Draft,
  type Repeatable,
} from '@charter/contracts';
import { SEMANTICS, type Verdict } from '@charter/permissions';
import { grantFor, type Signing } from './grants.ts';

export type Limits = Verdict['limits'];

/** What the shell supplies to a decision. */
export interface Setting {
  tree: Tree;
  control: Control;
  signing: Signing;
  now: number;
}

export interface Decided<Reply> {
  drafts: Draft[];
  reply: Reply;
}

/** The call must be counted against these limits before it can be decided. */
export interface Uncounted {
  answer: 'uncounted';
  limits: Limits;
}

export function basisOf(control: Control, agent: string, rule: string | undefined): Basis {
  return { agent, control: control.revision, charter: versionOf(control), semantics: SEMANTICS, rule };
}

export function unpinned(control: Control, { tool }: CallRequest): string | undefined {
  const pins = tool && control.pins.get(tool.server);
  if (!tool || (pins && own(pins, tool.name) === tool.digest)) return undefined;
  return 'Its MCP server has added or redefined this tool, and nobody has approved that yet. See `charter queue`.';
}

export function checkRoomToWait(tree: Tree): void {
  if (tree.waiting >= LIMITS.pendingPerRoot) {
    throw new Problem(
      'too-many',
      `${tree.waiting} items from this session already await a person. Wait for those.`,
    );
  }
}

export function isCovered(limits: Limits, counted: Limits): boolean {
  return limits.every(({ limit }) =>
    counted.some((one) => one.limit.id === limit.id && one.limit.max === limit.max),
  );
}

/**
 * Decides a new call. `counted` is the limits that it has been found to fit, once the shell has tried them.
 * It always records a decision, unless it lacks that count or the observed facts.
 */
export function decideCall(
  setting: Setting,
  request: AuthoriseRequest,
  known: { agent: string; repeat: (awaited: boolean) => Repeatable; counted?: Limits },
): Decided<Authorisation | Uncounted> {
  const { tree, control, now } = setting;
  const { call, args } = request;
  const { workspace } = rootFacts(tree);
  const line = lineage(tree, call.session);
  const facts = {
    action: call.action,
    observed: call.observed,
    unobserved: request.unobserved,
    permission: call.permission,
    effect: call.effect,
    price: call.price,
    harness: call.harness,
    args,
    now,
  };
  let verdict = assess(control, workspace, line, facts);

  const obstacle = obstacleTo(setting, request, line);
  if (obstacle && verdict.decision !== 'deny') verdict = refuse(verdict, obstacle);
  const by = bySession(tree, call.session);
  const content = { args };
  const { id } = call;
  const recorded = (): Call & Basis =>
    Object.assign(callOf(call), basisOf(control, known.agent, verdict.rule?.id), {
      heuristics: verdict.heuristics,
    });

  if (!obstacle && isShadowed(setting, call)) {
    const { decision, reason } = verdict;
    const drafts: Draft[] = [
      { type: 'action.shadowed', by, content, facts: { ...recorded(), decision, reason } },
    ];
    return { drafts, reply: { answer: 'shadowed', id, reason } };
  }

  if (request.unobserved && verdict.decision !== 'deny')
    return { drafts: [], reply: { answer: 'unobserved' } };

  let overLimit: true | undefined;
  if (verdict.decision === 'auto' && verdict.limits.length > 0) {
    if (!known.counted) return { drafts: [], reply: { answer: 'uncounted', limits: verdict.limits } };
    if (!isCovered(verdict.limits, known.counted)) {
      overLimit = true;
      verdict = assess(control, workspace, line, { ...facts, overLimit });
    }
  }

  const { rule } = verdict;
  const session = line.at(-1);
  if (verdict.decision === 'deny' || !rule || !session) {
    const { reason } = verdict;
    const drafts: Draft[] = [{ type: 'action.denied', by, content, facts: { ...recorded(), reason } }];
    return { drafts, reply: { answer: 'denied', id, reason } };
  }

  if (verdict.decision === 'approve') {
    checkRoomToWait(tree);
    const approvers = approversOf(tree, verdict.approvers);
    const { approvalTimeout, dialectic } = control.charter;
    const { grounds } = verdict;
    const repeat = known.repeat(true);
    const triable = grounds && canDeliberate(control.charter);
    const doubt =
      triable && (doubtAbout(tree, call.permission, repeat.digest) ?? rivalOf(tree, repeat.digest));
    const challenge = triable && !doubt ? { deadline: now + dialectic.deadline } : undefined;
    const reason = doubt ? `${verdict.reason} ${doubt} So a person decides.` : verdict.reason;
    const proposed = { reason, approvers, expiresAt: now + approvalTimeout, overLimit, grounds, challenge };
    return {
      drafts: [
        {
          type: 'action.proposed',
          by,
          content,
          facts: { ...recorded(), ...repeat, ...proposed },
        },
      ],
      reply: challenge
        ? { answer: 'challenged', id, reason, wait: dialectic.wait }
        : { answer: 'pending', id, approval: asKind('apr', id), reason },
    };
  }

  const grant = grantFor(tree, control, session, rule, setting.signing);
  const authorised = Object.assign(recorded(), known.repeat(false), {
    grant: grant.id,
    deadline: deadlineFor(request, now),
    limits: verdict.limits.length > 0 ? verdict.limits.map(({ limit }) => limit.id) : undefined,
    attention: verdict.attention === 'silent' ? undefined : verdict.attention,
  });
  return {
    drafts: [...grant.drafts, { type: 'action.authorised', by, content, facts: authorised }],
    reply: { answer: 'authorised', id, grant: grant.signed },
  };
}

export function deadlineFor({ timeout }: CallRequest, now: number): number {
  return now + timeout + CLAIM_GRACE;
}

function obstacleTo(
  { tree, control, now }: Setting,
  request: CallRequest,
  line: readonly Session[],
): string | undefined {
  const inactive = inactivityOf(control, tree, line, now);
  if (inactive) return `The session is over: ${inactive}.`;
  if (!isCurrent(control, rootFacts(tree).workspace, request.call)) {
    return 'The integration was changed while this call was being decided. Try again.';
  }
  return movedSinceSignal(tree, request.call) ?? unpinned(control, request);
}

function movedSinceSignal(tree: Tree, { observed }: Call): string | undefined {
  const wanted = observed && tree.root?.trigger?.observes;
  const moved =
    wanted && Object.keys(observed).find((name) => (own(wanted, name) ?? observed[name]) !== observed[name]);
  return moved && `This work is for ${moved} ${wanted[moved]}, and it is now ${observed[moved]}.`;
}
