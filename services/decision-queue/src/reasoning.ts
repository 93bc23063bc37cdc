import { Bus } from '@charter/bus';
import { checkBeliefTest } from '@charter/charter';
import {
  attribute,
  manages,
  newId,
  Problem,
  REASONING_KINDS,
  verbs,
  working,
  type BeliefTest,
  type Caller,
  type OutputOf,
  type ReasoningKind,
  type ReasoningView,
  type RequestOf,
} from '@charter/contracts';
import { Journal } from '@charter/event-log';
import { ReadModels, type Row } from '@charter/read-models';
import { Injectable, type OnModuleInit } from '@nestjs/common';
import { Beliefs } from './beliefs.ts';
import { CharterVersions } from './charter-versions.ts';
import { Graph } from './graph.ts';
import { Keeper } from './keeper.ts';
import { BELIEFS, decideDue, decideReview, recordStreamOf, type Loop } from './rules/beliefs.ts';
import { dateOf, iso, newestFirst, pageOf } from './rules/paging.ts';
import { REVIEW_ITEMS } from './rules/reasoning-rows.ts';
import { notWaiting, Settling } from './settling.ts';

/** These end by review, which only a person can hold. Superseding one would be a way round that. */
const REVIEWED = [...BELIEFS, 'decision'];
const MOST_WATCHED = 1_000;

type Recording = RequestOf<typeof verbs.record>;

export function isAuthor(caller: Caller, row: Row<'Reasoning'>): boolean {
  return caller.kind === 'session' ? row.agent === caller.agent : row.actor === attribute(caller).actor;
}

function checkShape({
  caller,
  input: { kind, tests, assumes, expect, review, supersedes },
}: Recording): void {
  const refuse = (why: string): never => {
    throw new Problem('invalid', why);
  };
  if (caller.kind === 'member' && caller.tier === 'auditor')
    throw new Problem('forbidden', 'An auditor only reads.');
  if (tests && !BELIEFS.includes(kind)) refuse('Only an assumption or a bet has tests.');
  if (assumes && kind === 'assumption')
    refuse('An assumption stands alone. Record a bet that assumes the others.');
  if (supersedes && REVIEWED.includes(kind))
    refuse(
      `End the old ${kind} with \`charter review ${supersedes} reconsider\`, and base the new one on it.`,
    );
  if (kind === 'decision' && !(expect && review))
    refuse('A decision needs the outcome that it expects, and a review date: --expect TEXT --review 14d.');
  if (kind !== 'decision' && (expect ?? review))
    refuse('Only a decision has an expected outcome and a review date.');
}

/** Takes reasoning records, and closes their loops. */
@Injectable()
export class Reasoning implements OnModuleInit {
  constructor(
    private readonly bus: Bus,
    private readonly journal: Journal,
    private readonly models: ReadModels,
    private readonly keeper: Keeper,
    private readonly beliefs: Beliefs,
    private readonly charters: CharterVersions,
    private readonly graph: Graph,
    private readonly settling: Settling,
  ) {}

  onModuleInit(): void {
    const { bus } = this;
    bus.handle(verbs.record, (request) => this.record(request));
    bus.handle(verbs.records, (request) => this.list(request));
    bus.handle(verbs.review, (request) => this.review(request));
    for (const kind of Object.values(REVIEW_ITEMS)) {
      this.settling.own(kind, ({ id, about, revision }, { caller, approve, reason }) =>
        this.review(
          {
            caller: caller as Recording['caller'],
            input: { id: about, result: approve ? 'continue' : 'reconsider', reason },
          },
          (loop) => {
            if (loop.reviewed > revision) throw notWaiting(id);
          },
        ),
      );
    }
    this.keeper.everyTick(async (now) => {
      const due = await this.models.prisma.reasoning.findMany({ where: { dueAt: { lte: now } }, take: 200 });
      await Promise.all(
        due.map(({ id, workspace }) =>
          this.beliefs.change(id, (loop) => decideDue(loop, workspace, id, now)),
        ),
      );
    });
  }

  private async record(request: Recording): Promise<ReasoningView> {
    checkShape(request);
    const { caller, input } = request;
    const { kind, statement, expect, basedOn: causes, actions, supersedes } = input;
    const reviewAt = input.review === undefined ? undefined : dateOf(input.review, Date.now());
    await this.graph.checkCited(caller, causes ?? []);
    await this.graph.checkCited(caller, actions ?? [], 'action');
    if (supersedes) {
      const older = await this.beliefs.find(caller, supersedes, [kind]);
      if (!manages(caller) && !isAuthor(caller, older))
        throw new Problem('forbidden', `Only its author or a manager may supersede ${supersedes}.`);
    }
    const tests = input.tests?.map((test) => ({ ...test, on: [test.on].flat() }));
    if (tests) await this.checkTests(caller.workspace, tests);
    const contradicted = await Promise.all(
      (input.contradicts ?? []).map((id) => this.beliefs.find(caller, id, BELIEFS)),
    );
    const assumes = input.assumes && (await this.beliefs.rely(caller, input.assumes, BELIEFS));

    const id = newId(REASONING_KINDS[kind]);
    const facts = {
      ...{ id, kind, assumes, actions, supersedes, tests, reviewAt },
      agent: caller.kind === 'session' ? caller.agent : undefined,
      contradicts: input.contradicts && contradicted.map((belief) => belief.id),
    };
    await this.beliefs.change(id, () => [
      { type: 'reasoning.recorded', by: attribute(caller), causes, facts, content: { statement, expect } },
    ]);
    await this.keeper.settled();
    return this.describe(await this.beliefs.find(caller, id, [kind]));
  }

  private async checkTests(workspace: string, tests: BeliefTest[]): Promise<void> {
    const { sources = {} } = await this.charters.of(workspace);
    for (const test of tests) checkBeliefTest(sources, test);
    if ((await this.models.prisma.reasoning.count({ where: { watching: workspace } })) < MOST_WATCHED) return;
    throw new Problem(
      'too-many',
      `Signals already test ${MOST_WATCHED} beliefs here. Reconsider some with \`charter review\`.`,
    );
  }

  private async list({
    caller,
    input,
  }: RequestOf<typeof verbs.records>): Promise<OutputOf<typeof verbs.records>> {
    await this.keeper.settled();
    const found = await this.models.prisma.reasoning.findMany(
      newestFirst({ workspace: caller.workspace, kind: input.kind }, input),
    );
    const { rows, next } = pageOf(found, input.limit);
    return { items: await Promise.all(rows.map((row) => this.describe(row))), next };
  }

  async describe(row: Row<'Reasoning'>): Promise<ReasoningView> {
    const { id, declared } = row;
    const said =
      declared === null
        ? (await this.journal.entry<'reasoning.recorded'>(recordStreamOf(id), 0)).content
        : { statement: row.statement ?? undefined };
    const removed = declared !== null && declared < (await this.charters.of(row.workspace)).version;
    return {
      id,
      kind: row.kind as ReasoningKind,
      state: removed ? 'removed' : row.state,
      ...said,
      review: row.reviewAt === null ? undefined : iso(row.reviewAt),
      by: row.agent ?? row.actor,
      at: iso(row.at),
    };
  }

  /** Policy restores an assumption first, so a crash in between leaves its item in the queue to be approved again. */
  private async review(
    { caller, input }: RequestOf<typeof verbs.review>,
    check?: (loop: Loop) => void,
  ): Promise<ReasoningView> {
    await this.keeper.settled();
    const row = await this.beliefs.find(caller, input.id, REVIEWED);
    const { id, workspace } = row;
    if (!manages(caller) && !isAuthor(caller, row))
      throw new Problem(
        'forbidden',
        `Only a manager may review ${id}, and only its author may also escalate it.`,
      );
    const review = {
      ...input,
      caller,
      id,
      next: input.next === undefined ? undefined : dateOf(input.next, Date.now()),
      settled: (await this.models.get('Expected', id))?.state !== 'waiting',
    };
    const seen = await this.beliefs.read(id, (loop, now) => {
      check?.(loop);
      decideReview(loop, review, now);
      return loop;
    });
    if (seen.broken && input.result === 'continue')
      await this.bus.call(working.restoreAssumption, { caller, workspace, id, episode: seen.episode });
    await this.beliefs.change(id, (loop, now) => {
      if (loop.reviewed === seen.reviewed && loop.episode === seen.episode)
        return [decideReview(loop, review, now)];
      throw new Problem('conflict', `${id} changed while you reviewed it. See \`charter why ${id}\`.`);
    });
    await this.keeper.settled();
    return this.describe(await this.beliefs.find(caller, id, REVIEWED));
  }
}
