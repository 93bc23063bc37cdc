import { integrationOf, isDefinedBy, type Approvers, type Call } from '@charter/contracts';
import { DEFAULT_APPROVERS, requestApprovers } from '@charter/permissions';
import { ruleOn } from './assess.ts';
import { chainOf, integrationIn, lapseOf, pauseOf } from './chain.ts';
import type { Control } from './control.ts';
import { isTrigger } from './standing.ts';
import { lineage, rootFacts, type OpenAction, type OpenRequest, type Session, type Tree } from './tree.ts';

/** Where and when something is judged: as policy decides it, or as a replay goes over it again. */
export interface Standpoint {
  tree: Tree;
  control: Control;
  now: number;
}

/** Why a session may start nothing new, if it may not. */
export function inactivityOf(
  control: Control,
  tree: Tree,
  line: readonly Session[],
  now: number,
): string | undefined {
  const timedOut = line.some(({ state, expiresAt }) => state === 'timed-out' || now >= expiresAt);
  return lapseOf(control, tree, line) ?? (timedOut ? 'it has timed out' : undefined);
}

export function isCurrent(control: Control, workspace: string, call: Call): boolean {
  if (call.runner) return true;
  const integration = integrationIn(control.charter, workspace, integrationOf(call.action));
  return !!integration && isDefinedBy(call.definition, integration.digest);
}

/** A pause, and what is out of bounds, hold even in a shadow period. */
export function isShadowed({ tree, control, now }: Standpoint, call: Call): boolean {
  if (!call.runner || call.harness?.barred) return false;
  const line = lineage(tree, call.session);
  const { workspace } = rootFacts(tree);
  return now < (control.shadows.get(workspace) ?? 0) && !pauseOf(control, workspace, line);
}

export function approversOf(tree: Tree, approvers: Approvers): Approvers {
  const { owner } = rootFacts(tree);
  const owners = isTrigger(owner) ? DEFAULT_APPROVERS : [owner];
  return approvers.map((roles) => roles.flatMap((role) => (role === 'session-owner' ? owners : role)));
}

function same(one: unknown, other: unknown): boolean {
  return JSON.stringify(one) === JSON.stringify(other);
}

/** Why an approval can no longer be given or used, as far as can be told without its arguments. */
export function expiryOf(
  { tree, control, now }: Standpoint,
  { call, proposal, approval }: OpenAction,
): string | undefined {
  const broken = approval?.assumes?.find((id) => control.broken.has(id));
  if (broken) return `The approval rested on ${broken}, which has been broken.`;
  const lapse = lapseOf(control, tree, lineage(tree, call.session));
  if (lapse) return `The session is over: ${lapse}.`;
  if (!proposal || now >= proposal.expiresAt) return 'The time for approving and running it ran out.';
  if (!isCurrent(control, rootFacts(tree).workspace, call))
    return 'The integration was changed while it waited.';
  return undefined;
}

/** Judges the call again. An approval holds only while the same rule would ask the same people. */
export function stalenessOf(
  setting: Standpoint,
  action: OpenAction,
  args: Record<string, unknown> | undefined,
): string | undefined {
  const { tree, control, now } = setting;
  const { call, proposal } = action;
  const expiry = expiryOf(setting, action);
  if (expiry || !proposal) return expiry;
  if (!args) return 'Its arguments were erased.';
  const facts = { ...call, args, now, askedAt: proposal.at, overLimit: proposal.overLimit };
  const { decision, rule, approvers } = ruleOn(
    control,
    rootFacts(tree).workspace,
    lineage(tree, call.session),
    facts,
  );
  // It was asked for while an assumption was broken, and the rule that rests on that now allows it again.
  if (decision === 'auto' && rule?.assumes && rule.id === proposal.rule && !action.ruling) return undefined;
  const holds =
    decision === 'approve' &&
    rule?.id === proposal.rule &&
    same(approversOf(tree, approvers), proposal.approvers);
  return holds ? undefined : 'The rule that asked for approval changed while it waited.';
}

export function requestStalenessOf(
  { tree, control, now }: Standpoint,
  request: OpenRequest,
): string | undefined {
  const line = lineage(tree, request.session);
  const inactive = inactivityOf(control, tree, line, now);
  if (inactive) return `The session is over: ${inactive}.`;
  if (now >= request.expiresAt) return 'Nobody decided in time.';
  const asked = requestApprovers(chainOf(control, rootFacts(tree).workspace, line), request.permission, now);
  if ('refused' in asked) return asked.refused;
  return same(approversOf(tree, asked.approvers), request.approvers)
    ? undefined
    : 'The rules that it would override have changed.';
}
