import { isDeepStrictEqual } from 'node:util';
import {
  agentOf,
  pauseKey,
  standingOf,
  type Control,
  type OpenProposal,
  type Session,
} from '@charter/authority';
import type { Files } from '@charter/charter';
import {
  attribute,
  byService,
  LIMITS,
  ORG,
  Problem,
  type Attribution,
  type Caller,
  type Draft,
  type Edit,
  type ProposeRequest,
  type Proposing,
  type SessionCaller,
  type Settlement,
  type SettleRequest,
} from '@charter/contracts';
import { DEFAULT_APPROVERS } from '@charter/permissions';
import type { Folder } from '../checked-folder.ts';
import { applied, type CheckedFolder } from './administration.ts';
import { entrenched } from './amendments.ts';
import { alreadySettled, refusalOf } from './approvals.ts';
import type { Decided } from './calls.ts';
import { applyEdits, isUndone, onlyTightens, patchBetween, reachOf } from './edits.ts';
import { checkExperiment, started } from './experiments.ts';
import { proposalId } from './proposals.ts';

/** What the shell supplies to a review. `files` are those of the current charter. */
export interface Desk {
  control: Control;
  files: Files;
  check: (folder: Folder) => CheckedFolder;
  now: number;
}

type Reviewed = Pick<Settlement, 'about' | 'patch' | 'version'>;

/** An added heuristic gets an id and a provenance that lead back to its proposal. */
function signed(edit: Edit, id: string, causes: readonly string[]): Edit {
  if (edit.op === 'promote') return { ...edit, earned: id };
  if (edit.op !== 'add') return edit;
  const provenance = causes.length > 0 ? `${id}, from ${causes.join(', ')}` : id;
  return { ...edit, heuristic: { ...edit.heuristic, id: `heuristic:learnt-${id.slice(4, 12)}`, provenance } };
}

/** VALUES and models change only past their tests, which `apply` runs. */
function editedFolder({ control, files, check }: Desk, edits: readonly Edit[]): CheckedFolder {
  const folder = check({ files: applyEdits(files, edits) });
  if (isDeepStrictEqual(entrenched(control.charter), entrenched(folder.charter))) return folder;
  throw new Problem('forbidden', 'A proposal cannot change VALUES or a model. An executive applies those.');
}

export function decidePropose(desk: Desk, request: ProposeRequest): Decided<Proposing> {
  const { control } = desk;
  const { workspace, summary, topic, author, causes = [], details } = request;
  const id = proposalId(workspace, topic);
  const known = { open: control.proposals, accepted: control.accepted, declined: control.declined };
  for (const state of ['open', 'accepted', 'declined'] as const)
    if (known[state].has(id)) return { drafts: [], reply: { id, state } };

  const by = author ? attribute(author, workspace) : byService('post-mortem', workspace);
  const open = control.proposals
    .values()
    .filter((one) => one.workspace === workspace && one.by === by.principal);
  if ([...open].length >= LIMITS.openProposals)
    throw new Problem(
      'too-many',
      `${LIMITS.openProposals} proposals of this author already wait for review.`,
    );

  let approvers = [[...DEFAULT_APPROVERS]];
  let { change } = request;
  if (request.kind === 'experiment') checkExperiment(control, workspace, request.change);
  if (request.kind === 'charter') {
    const edits = request.change.edits.map((edit) => signed(edit, id, causes));
    editedFolder(desk, edits);
    if (edits.some(({ op }) => op === 'patch' || op === 'promote')) approvers = [['tier:executive']];
    change = { edits };
  }
  const facts = { id, kind: request.kind, summary, approvers, change } as Draft<'proposal.made'>['facts'];
  return {
    drafts: [{ type: 'proposal.made', by, causes, facts, content: { details } }],
    reply: { id, state: 'made' },
  };
}

export function tightens(control: Control, proposal: OpenProposal): boolean {
  return proposal.kind === 'charter' && onlyTightens(control.charter, proposal.change.edits);
}

export function isManagerAgent(control: Control, { workspace, agent }: SessionCaller): boolean {
  return agentOf(control, workspace, agent)?.tier === 'manager';
}

function agentRefusal(
  control: Control,
  proposal: OpenProposal,
  caller: SessionCaller,
  line: Session[],
): string | undefined {
  const { workspace, agent } = caller;
  if (!isManagerAgent(control, caller))
    return 'Only a person, or an agent with `tier: manager`, may decide this.';
  if (proposal.kind !== 'charter' || !tightens(control, proposal))
    return 'An agent may decide only a proposal that adds an exact heuristic and loosens nothing.';
  // Any session can give a child this agent's name.
  if (line.length > 1 || line[0]?.authority.execution !== 'act')
    return 'Only a root session that is free to act has the tier of its agent.';
  if (control.paused.has(pauseKey(workspace)) || control.paused.has(pauseKey(workspace, agent)))
    return `${agent} is paused.`;
  const beyond = reachOf(control.charter, proposal.change.edits).some((one) => one !== workspace);
  return beyond ? `It reaches beyond the workspace ${workspace}.` : undefined;
}

function reviewerRefusal(
  control: Control,
  proposal: OpenProposal,
  request: SettleRequest,
  line: Session[],
): string | undefined {
  const { caller } = request;
  // Whoever may apply a charter gains nothing by accepting their own "Always allow".
  const couldApply =
    caller.kind === 'member' &&
    caller.administers &&
    proposal.kind === 'charter' &&
    proposal.change.edits.every(({ op }) => op === 'promote');
  if (attribute(caller).principal === proposal.by && request.approve && !couldApply)
    return 'Its author may not accept it, in person or through an agent. Ask another manager.';
  if (caller.kind === 'session') return agentRefusal(control, proposal, caller, line);
  const refusal = refusalOf(request, proposal.approvers);
  if (refusal || proposal.kind !== 'charter') return refusal;
  const outside = reachOf(control.charter, proposal.change.edits).find((workspace) => {
    const roles = standingOf(control, caller.name, workspace)?.roles ?? [];
    return !proposal.approvers.every((list) => list.some((role) => roles.includes(role)));
  });
  return outside && 'It also changes a workspace in which you may not decide.';
}

/** Throws a `Problem` if the proposal can no longer be carried out. */
function carryOut(desk: Desk, proposal: OpenProposal, by: Attribution): Decided<Reviewed> {
  const { control, files, now } = desk;
  const reply = { about: proposal.id };
  const causes = [proposal.id];
  switch (proposal.kind) {
    case 'tools':
      return { drafts: [{ type: 'tools.pinned', by, causes, facts: proposal.change }], reply };
    case 'advice':
      return { drafts: [], reply };
    case 'experiment':
      return { drafts: [started(control, proposal, by, now)], reply };
    case 'charter': {
      const folder = editedFolder(desk, proposal.change.edits);
      if (control.charter.review === 'git')
        return { drafts: [], reply: { ...reply, patch: patchBetween(files, folder.files) } };
      const draft = { ...applied(control, { ...by, workspace: ORG }, folder), causes };
      return { drafts: [draft], reply: { ...reply, version: draft.facts.version } };
    }
  }
}

export function isVisible(caller: Caller, { workspace }: { workspace: string }): boolean {
  return workspace === ORG || workspace === caller.workspace;
}

/** `line` is the lineage of a caller that is a session. */
export function decideProposal(
  desk: Desk,
  request: SettleRequest,
  line: Session[],
): Decided<Reviewed | Problem> {
  const { caller, id, approve } = request;
  const proposal = desk.control.proposals.get(id);
  if (!proposal || !isVisible(caller, proposal)) return { drafts: [], reply: alreadySettled(id) };
  const by = attribute(caller, proposal.workspace);
  const reason = reviewerRefusal(desk.control, proposal, request, line);
  if (reason) {
    const drafts: Draft[] = [{ type: 'proposal.refused', by, facts: { id, reason } }];
    return { drafts, reply: new Problem('forbidden', reason) };
  }
  const content = request.reason === undefined ? undefined : { reason: request.reason };
  const settled = (state: 'accepted' | 'rejected' | 'withdrawn'): Draft => ({
    type: 'proposal.settled',
    by,
    content,
    facts: { id, state },
  });
  if (!approve) return { drafts: [settled('rejected')], reply: { about: id } };
  try {
    const { drafts, reply } = carryOut(desk, proposal, by);
    // A patch shows the lines round its change, which may belong to any workspace.
    const seesAll =
      caller.kind === 'member' &&
      Object.keys(desk.control.charter.workspaces).every((one) => caller.workspaces.includes(one));
    return {
      drafts: [settled('accepted'), ...drafts],
      reply: seesAll ? reply : { ...reply, patch: undefined },
    };
  } catch (error) {
    if (!(error instanceof Problem)) throw error;
    return {
      drafts: [settled('withdrawn')],
      reply: new Problem('conflict', `${id} was withdrawn. ${error.message}`),
    };
  }
}

/** Refuses a folder that lacks a change accepted since the last `apply`, unless `undo` names its proposal. */
export function checkNothingUndone(
  control: Control,
  files: Files,
  next: Files,
  undo: readonly string[] = [],
): void {
  const lost = [...control.accepted].filter(
    ([id, { state, edits }]) =>
      state === 'applied' && !undo.includes(id) && edits.some((edit) => isUndone(edit, files, next)),
  );
  if (lost.length === 0) return;
  const list = lost.map(([id, { summary }]) => `  ${id}: ${summary}`).join('\n');
  throw new Problem(
    'conflict',
    `This folder would undo what reviewers have accepted:\n${list}\nRun \`charter pull\` to bring that in, or drop it with --undo ${lost[0]![0]}.`,
  );
}
