import type { Control, Session } from '@charter/authority';
import { Bus } from '@charter/bus';
import {
  CONTROL_STREAM,
  learning,
  Problem,
  trust,
  verbs,
  type Edit,
  type Caller,
  type Lessons,
  type OutputOf,
  type ProposeRequest,
  type Proposing,
  type Settlement,
  type SettleRequest,
} from '@charter/contracts';
import { Journal, type Turn } from '@charter/event-log';
import { Injectable, type OnModuleInit } from '@nestjs/common';
import { ControlLog } from './control-log.ts';
import { withCheck } from './large-folders.ts';
import { checkMayPull } from './rules/administration.ts';
import { applyEdits, patchBetween } from './rules/edits.ts';
import { activeLineage, asOfNow } from './rules/identity.ts';
import {
  decideProposal,
  decidePropose,
  isManagerAgent,
  isVisible,
  tightens,
  type Desk,
} from './rules/review.ts';
import { Trees } from './trees.ts';

function waitingIn({ proposals, accepted }: Control): Lessons['waiting'] {
  const open = [...proposals.values()].flatMap((one) =>
    one.kind === 'charter' ? [{ id: one.id, workspace: one.workspace, edits: one.change.edits }] : [],
  );
  const patches = [...accepted].filter(([, { state }]) => state === 'patch');
  return [...open, ...patches.map(([id, { workspace, edits }]) => ({ id, workspace, edits }))];
}

function editsOf(waiting: Lessons['waiting'], id: string): Edit[] {
  const found = waiting.find((one) => one.id === id);
  if (found) return found.edits;
  throw new Problem('not-found', `${id} is not a change that waits for a decision or a commit.`);
}

/** Takes proposals, and the decisions on them. */
@Injectable()
export class Reviews implements OnModuleInit {
  constructor(
    private readonly bus: Bus,
    private readonly journal: Journal,
    private readonly control: ControlLog,
    private readonly trees: Trees,
  ) {}

  onModuleInit(): void {
    this.bus.handle(learning.propose, (request) => this.propose(request));
    this.bus.handle(learning.lessons, async () => {
      const control = await this.control.current();
      const { versions, concluded, experiments } = control;
      return {
        charter: versions.at(-1)!.revision,
        founded: versions[0]!.at,
        waiting: waitingIn(control),
        experiments: [...concluded, ...experiments.values()],
        demotions: control.demotions,
      };
    });
    this.bus.handle(verbs.proposals, ({ caller }) => this.list(caller));
    this.bus.handle(verbs.patch, async ({ caller, input: { id } }) => {
      const control = await this.control.current();
      // A patch shows the lines round its change, which may belong to any workspace.
      checkMayPull(control, caller);
      const edits = editsOf(waitingIn(control), id);
      const files = await this.control.filesOf(control);
      return { id, patch: patchBetween(files, applyEdits(files, edits)) };
    });
    this.bus.handle(trust.preview, async ({ caller, id }) => {
      const control = await this.control.current();
      const visible = waitingIn(control).filter((one) => isVisible(caller, one));
      return applyEdits(await this.control.filesOf(control), editsOf(visible, id));
    });
  }

  propose(request: ProposeRequest): Promise<Proposing> {
    return this.atDesk((turn, desk) => {
      const author = request.author && asOfNow(turn.state, request.author);
      const { drafts, reply } = decidePropose(desk, { ...request, author });
      turn.record(drafts);
      return reply;
    });
  }

  async settle(request: SettleRequest): Promise<Settlement> {
    const line = await this.lineOf(request.caller);
    return this.atDesk((turn, desk) => {
      const caller = asOfNow(turn.state, request.caller);
      const { drafts, reply } = decideProposal(desk, { ...request, caller }, line);
      turn.record(drafts);
      if (reply instanceof Problem) throw reply;
      return { id: request.id, state: request.approve ? 'approved' : 'rejected', ...reply };
    });
  }

  private atDesk<Reply>(decide: (turn: Turn<Control>, desk: Desk) => Reply): Promise<Reply> {
    return withCheck((check) =>
      this.control.run(async (turn) => {
        const { state: control, now } = turn;
        return decide(turn, { control, now, check, files: await this.control.filesOf(control) });
      }),
    );
  }

  private async lineOf(caller: Caller): Promise<Session[]> {
    if (caller.kind !== 'session') return [];
    const control = await this.control.current();
    return this.trees.read(caller.session, ({ state, now }) =>
      activeLineage(control, state, caller.session, now),
    );
  }

  private async list(caller: Caller): Promise<OutputOf<typeof verbs.proposals>> {
    const control = await this.control.current();
    if (
      caller.kind === 'session' &&
      !(isManagerAgent(control, caller) && (await this.lineOf(caller)).length === 1)
    )
      throw new Problem(
        'forbidden',
        'Only a person, or a root session of an agent with `tier: manager`, may read proposals.',
      );
    const visible = [...control.proposals.values()].filter((one) => isVisible(caller, one));
    const items = visible.map(async (proposal) => {
      const { id, kind, summary, by: author, revision } = proposal;
      const { content } = await this.journal.entry<'proposal.made'>(CONTROL_STREAM, revision);
      return { id, kind, summary, author, tightens: tightens(control, proposal), details: content?.details };
    });
    return { items: await Promise.all(items) };
  }
}
