import { Bus } from '@charter/bus';
import { momentOf, kindOf, verbs, type OutputOf, type RequestOf } from '@charter/contracts';
import { ReadModels, type Row } from '@charter/read-models';
import { Injectable, type OnModuleInit } from '@nestjs/common';
import { Keeper } from './keeper.ts';
import { Queue } from './queue.ts';
import { Reasoning } from './reasoning.ts';
import { iso, newestFirst, pageOf } from './rules/paging.ts';

type Done = OutputOf<typeof verbs.done>;
type Expected = OutputOf<typeof verbs.expected>;

/** Answers an owner who walks in cold: what arrived, what was done without them, and what is still expected. */
@Injectable()
export class Briefing implements OnModuleInit {
  constructor(
    private readonly bus: Bus,
    private readonly models: ReadModels,
    private readonly keeper: Keeper,
    private readonly queue: Queue,
    private readonly reasoning: Reasoning,
  ) {}

  onModuleInit(): void {
    const { bus } = this;
    bus.handle(verbs.done, (request) => this.done(request));
    bus.handle(verbs.expected, (request) => this.expected(request));
    bus.handle(verbs.brief, async (request) => {
      const [queue, done, expected] = await Promise.all([
        this.queue.list(request),
        this.done(request),
        this.expected(request),
      ]);
      return { queue, done, expected };
    });
    bus.handle(verbs.signals, async ({ caller: { workspace }, input }) => {
      await this.keeper.current();
      const where = { workspace, type: input.type, subject: input.subject };
      const { rows, next } = pageOf(
        await this.models.prisma.signal.findMany(newestFirst(where, input)),
        input.limit,
      );
      return { items: rows.map(({ id, type, subject, at }) => ({ id, type, subject, at: iso(at) })), next };
    });
  }

  private async done({ caller, input }: RequestOf<typeof verbs.done>): Promise<Done> {
    await this.keeper.settled();
    const whose = caller.kind === 'session' ? { session: caller.session } : { workspace: caller.workspace };
    const at = input.since === undefined ? undefined : { gte: momentOf(input.since, Date.now()) };
    const { rows, next } = pageOf(
      await this.models.prisma.done.findMany(newestFirst({ ...whose, at }, input)),
      input.limit,
    );
    return { items: await Promise.all(rows.map((row) => this.describeDone(row))), next };
  }

  private async describeDone({ id, about, session, at }: Row<'Done'>): Promise<Done['items'][number]> {
    const common = {
      id: about,
      agent: (await this.models.get('Session', session))?.agent,
      session,
      at: iso(at),
    };
    if (kindOf(about) === 'act') {
      const { action, permission, state } = (await this.models.get('Action', about))!;
      return { ...common, kind: 'action', summary: `${action} on ${permission}`, state };
    }
    const { trigger, subject, state } = (await this.models.get('Work', about))!;
    const kind = id === about ? 'work' : 'suggestion';
    return { ...common, kind, summary: `${trigger ?? 'suggested work'} on ${subject}`, state };
  }

  private async expected({
    caller: { workspace },
    input,
  }: RequestOf<typeof verbs.expected>): Promise<Expected> {
    await this.keeper.settled();
    const where = { workspace, at: { gte: momentOf(input.since, Date.now()) } };
    const { rows, next } = pageOf(
      await this.models.prisma.expected.findMany(newestFirst(where, input)),
      input.limit,
    );
    return { items: await Promise.all(rows.map((row) => this.describeExpected(row))), next };
  }

  private async describeExpected(row: Row<'Expected'>): Promise<Expected['items'][number]> {
    const { id } = row;
    const common = {
      id,
      state: row.state as 'waiting' | 'landed' | 'missed',
      outcome: row.outcome ?? undefined,
    };
    if (kindOf(id) === 'wrk') {
      const { trigger, subject } = (await this.models.get('Work', id))!;
      return { ...common, kind: 'work', summary: `${trigger ?? 'suggested work'} on ${subject}` };
    }
    const decision = (await this.models.get('Reasoning', id))!;
    const { expect = '(erased)', review } = await this.reasoning.describe(decision);
    const overdue = row.state === 'waiting' && (decision.reviewAt ?? Infinity) <= Date.now();
    return {
      ...common,
      kind: 'decision',
      summary: expect,
      review,
      state: overdue ? 'overdue' : common.state,
    };
  }
}
