import {
  agentOf,
  assess,
  callOf,
  canDeliberate,
  assumedBy,
  expiryOf,
  inactivityOf,
  isCurrent,
  isShadowed,
  isTrigger,
  lineage,
  maySpawn,
  pauseOf,
  requestStalenessOf,
  rootFacts,
  shortfallOf,
  stalenessOf,
  standingOf,
  standingVotes,
  triggerOf,
  versionOf,
  type Assessment,
  type Control,
  type OpenAction,
  type Standpoint,
} from '@charter/authority';
import {
  asKind,
  mayDecide,
  quorumOf,
  toMicros,
  type Event,
  type Grant,
  type MemberCaller,
} from '@charter/contracts';
import { matches, SEMANTICS } from '@charter/permissions';
import { insist, Unsound } from '@charter/proofs';
import type { DecidedAction } from '../decisions.ts';
import { given } from '../without-arguments.ts';

type Args = Record<string, unknown>;
type Authorising = Event<'action.authorised'>;

/** The limits that an authorisation must have been counted against, or that its arguments are needed and gone. */
export type Derivation = Assessment['limits'] | 'needs arguments';

function refuseFor(obstacle: string | undefined): void {
  if (obstacle) throw new Unsound(`It ran without authority. ${obstacle}`);
}

function same(one: unknown, other: unknown): boolean {
  return JSON.stringify(one) === JSON.stringify(other);
}

function checkAuto({ decision, reason, rule, limits }: Assessment, recorded: string | undefined): Derivation {
  if (decision !== 'auto')
    refuseFor(
      `The charter ${decision === 'deny' ? 'denies it' : 'asks for an approval, and it had none'}: ${reason}`,
    );
  insist(rule?.id === recorded, `It cites the rule ${recorded}, but ${rule?.id} decides it.`);
  return limits;
}

/** What holds for every authorisation, whatever its arguments. */
export function checkBasis(
  { tree, control }: Standpoint,
  { facts, workspace, principal }: Authorising,
): void {
  insist(
    facts.semantics === SEMANTICS,
    `It was decided by version ${facts.semantics} of the rules, and this release has version ${SEMANTICS}.`,
  );
  insist(
    facts.charter === versionOf(control),
    `Version ${facts.charter} of the charter was not the one in force.`,
  );
  const root = rootFacts(tree);
  const line = lineage(tree, facts.session);
  if (line.length === 0) refuseFor(`The session ${facts.session} was not open.`);
  insist(
    workspace === root.workspace && principal === root.owner && facts.agent === line.at(-1)?.agent,
    "It names a workspace, owner or agent that is not its session's.",
  );
  insist(facts.price >= 0, 'Its price is not an amount.');
  if (!isCurrent(control, workspace, facts))
    refuseFor('The charter did not define its integration in that way.');
  refuseFor(pauseOf(control, workspace, line) ?? shortfallOf(line, facts.price));
}

/** An action that ran without waiting for anyone. */
export function deriveUnasked({ event, tree, control, line, inputs, hasArgs }: DecidedAction): Derivation {
  const { facts, workspace, at } = event as Authorising;
  if (tree.actions.has(facts.id)) refuseFor('It was already waiting or running.');
  const inactive = inactivityOf(control, tree, line, at);
  refuseFor(inactive && `The session was over: ${inactive}.`);
  const verdict = given(hasArgs ? inputs.args : undefined, (args) =>
    assess(control, workspace, line, hasArgs ? inputs : { ...inputs, args }),
  );
  const derivation = verdict === 'needs arguments' ? verdict : checkAuto(verdict, facts.rule);

  const session = line.at(-1)!;
  const grant = session.grantsUnder === facts.charter ? session.grants.get(facts.rule ?? '') : undefined;
  if (grant?.id !== facts.grant) refuseFor('Its session did not hold the grant that it cites.');
  if (derivation === 'needs arguments' && !facts.harness) {
    const { scope } = JSON.parse(grant!.signed.statement) as Grant;
    if (!matches(scope, facts.permission)) refuseFor(`Its grant covers only ${scope}.`);
  }
  return derivation;
}

/** An action that a person approved, or a ruling cleared. `args` are those of its proposal. */
export function deriveClaim(
  standpoint: Standpoint,
  { facts, workspace }: Authorising,
  args: Args | undefined,
): Derivation {
  const { tree, control, now } = standpoint;
  const action = tree.actions.get(facts.id);
  if (
    action?.state !== 'approved' ||
    action.approval?.grant !== facts.grant ||
    facts.approval !== asKind('apr', facts.id)
  )
    refuseFor('It had no approval that was still unused.');
  const { call, ruling, proposal } = action!;
  if (!same(call, callOf(facts))) refuseFor('It is not the call that was approved.');
  refuseFor(expiryOf(standpoint, action!));
  const staleness = given(args, (some) => stalenessOf(standpoint, action!, some));
  if (staleness === 'needs arguments') return 'needs arguments';
  refuseFor(staleness);
  if (!ruling) return [];

  if (!canDeliberate(control.charter)) refuseFor('The charter has no dialectic that could have cleared it.');
  if (ruling.charter !== facts.charter) refuseFor('Its ruling was made under another charter.');
  const line = lineage(tree, call.session);
  const verdict = given(args, (some) =>
    assess(control, workspace, line, { ...call, args: some, now, cleared: ruling.grounds }),
  );
  return verdict === 'needs arguments' ? verdict : checkAuto(verdict, verdict.rule?.id ?? proposal?.rule);
}

export function checkShadowed(standpoint: Standpoint, { facts }: Event<'action.shadowed'>): void {
  if (!isShadowed(standpoint, facts)) refuseFor('No shadow period covered it.');
}

function checkTrigger(control: Control, { facts, workspace, principal }: Event<'session.started'>): void {
  const { name = '', terms } = facts.trigger ?? {};
  const trigger = triggerOf(control, workspace, name);
  insist(
    trigger &&
      trigger.terms === terms &&
      (trigger.agent ?? facts.agent) === facts.agent &&
      (!isTrigger(principal) || (principal === `trigger:${name}` && trigger.agent !== undefined)) &&
      same(trigger.authority, facts.authority) &&
      trigger.permissions?.length === facts.permissions?.length &&
      (trigger.budget === undefined || (facts.budget ?? Infinity) <= toMicros(trigger.budget)),
    'Its terms are not those that the charter gives its trigger.',
  );
}

/** What a session may do is judged again at each action. This checks the terms that are taken from its start. */
export function checkStart({ tree, control, now }: Standpoint, event: Event<'session.started'>): void {
  const { facts, workspace, principal } = event;
  const { session, parent, agent, budget, expiresAt, authority } = facts;
  insist(!tree.sessions.has(session), 'The session had already started.');
  const ceiling = agentOf(control, workspace, agent)?.budget;
  insist(
    ceiling === undefined || (budget ?? Infinity) <= toMicros(ceiling),
    `Its budget is more than the charter gives a session of ${agent}.`,
  );
  if (parent === undefined) {
    insist(!tree.root, 'Its stream already had a root session.');
    if (facts.trigger || isTrigger(principal)) checkTrigger(control, event);
    return insist(
      isTrigger(principal) || maySpawn(control, principal, workspace, agent),
      `${principal} had no right to spawn ${agent}.`,
    );
  }
  const line = lineage(tree, parent);
  const last = line.at(-1);
  insist(last && !inactivityOf(control, tree, line, now), 'Its parent session was over.');
  insist(
    expiresAt <= last.expiresAt && same(authority, last.authority),
    "Its time or authority exceeds its parent's.",
  );
}

/** Why this person could not give this approval, if they could not. */
export function objectionTo(
  standpoint: Standpoint,
  { facts, principal }: Event<'approval.granted'>,
): string | undefined {
  const { tree, control } = standpoint;
  const request = tree.requests.get(facts.about);
  const action = tree.actions.get(facts.about);
  const approvers = (request ?? action?.proposal)?.approvers ?? [[]];
  const before = standingVotes(control, rootFacts(tree).workspace, approvers, (request ?? action)?.counted);
  const name = /^member:(.+)$/s.exec(principal)?.[1];
  const standing = name === undefined ? undefined : standingOf(control, name, rootFacts(tree).workspace);
  if (!standing || !mayDecide({ kind: 'member', ...standing } as MemberCaller, approvers))
    return `${principal} had no right to approve it.`;
  if (before.some(({ by }) => by === principal)) return `${principal} had already approved it.`;
  if (before.length + 1 < quorumOf(approvers)) return 'Too few people had approved it.';
  if (assumedBy(before)?.some((id) => !facts.assumes?.includes(id)))
    return 'It leaves out what an earlier approver assumed.';
  return request && requestStalenessOf(standpoint, request);
}

/** A grant for one call names that call, and a ruling clears only the grounds that policy recorded. */
export function checkAnswer(
  action: OpenAction | undefined,
  { type, facts }: Event<'approval.granted' | 'challenge.cleared'>,
  grant: Grant,
): void {
  insist(action?.state === 'pending', `${facts.about} was not waiting for a decision.`);
  const { id, definition, observed, session, permission } = action.call;
  insist(
    same(grant.constraints.call, { id, digest: action.repeat.digest ?? '', definition, observed }) &&
      grant.session === session &&
      grant.scope === permission,
    'Its signed grant is for another call.',
  );
  insist(
    type === 'approval.granted' || same(facts.grounds, action.challenge?.grounds),
    'The dialectic was not asked to clear those grounds.',
  );
}
