import {
  bySession,
  callOf,
  lineage,
  pauseOf,
  shortfallOf,
  stalenessOf,
  type OpenAction,
} from '@charter/authority';
import { asKind, type CallRequest, type Claim } from '@charter/contracts';
import { lapsed } from './approvals.ts';
import {
  basisOf,
  deadlineFor,
  unpinned,
  type Decided,
  type Limits,
  type Setting,
  type Uncounted,
} from './calls.ts';
import { recheckCleared } from './challenges.ts';
import { predatesRestore } from './recovery.ts';

function differenceOf(
  { call, repeat }: OpenAction,
  now: CallRequest['call'],
  digest: string,
): string | undefined {
  if (now.definition !== call.definition) return 'The action was redefined while it waited.';
  const names = new Set([...Object.keys(call.observed ?? {}), ...Object.keys(now.observed ?? {})]);
  const moved = [...names].filter((name) => call.observed?.[name] !== now.observed?.[name]);
  if (moved.length > 0) return `What the approver saw has changed: ${moved.join(', ')}.`;
  const unchanged =
    digest === repeat.digest && now.permission === call.permission && now.price === call.price;
  return unchanged ? undefined : 'The call is no longer the one that was approved.';
}

/** Lets one attempt send an approved action, provided that nothing it rests on has changed. */
export function decideClaim(
  setting: Setting,
  id: string,
  request: CallRequest,
  digest: string,
  counted?: Limits,
): Decided<Claim | Uncounted | null> {
  const { tree, control, now } = setting;
  const action = tree.actions.get(id);
  if (action?.state !== 'approved' || !action.approval) return { drafts: [], reply: null };
  // It may have run since the backup, so it is not stale: the sweep records it as unknown.
  if (predatesRestore(setting)) return { drafts: [], reply: null };
  const { call, approval } = action;
  const line = lineage(tree, call.session);
  const by = bySession(tree, call.session);
  const staleness =
    differenceOf(action, request.call, digest) ??
    stalenessOf(setting, action, request.args) ??
    unpinned(control, request) ??
    pauseOf(control, by.workspace, line) ??
    shortfallOf(line, call.price);
  if (staleness) return { drafts: [lapsed(setting, id, staleness)], reply: null };

  const cleared = action.ruling && recheckCleared(setting, action, request.args, counted);
  if (cleared && 'instead' in cleared) return { drafts: [cleared.instead], reply: null };
  if (cleared && 'answer' in cleared) return { drafts: [], reply: cleared };

  const facts = {
    ...callOf(call),
    ...basisOf(control, line.at(-1)?.agent ?? '', action.proposal?.rule),
    grant: approval.grant,
    approval: asKind('apr', id),
    deadline: deadlineFor(request, now),
    ...cleared,
  };
  return {
    drafts: [
      { type: 'action.authorised', by, causes: [action.ruling?.deliberation ?? facts.approval], facts },
    ],
    reply: { answer: 'authorised', id, grant: approval.signed },
  };
}
