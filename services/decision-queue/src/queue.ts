import { Bus } from '@charter/bus';
import {
  kindOf,
  judgment,
  mayDecide,
  ORG,
  policy,
  Problem,
  quorumOf,
  sessionStreamOf,
  toDollars,
  verbs,
  waitingItems,
  withoutQuorum,
  type Approvers,
  type OutputOf,
  type QueueItem,
  type QueueKind,
  type RequestOf,
  type Settlement,
  type SettleRequest,
} from '@charter/contracts';
import { Journal } from '@charter/event-log';
import { ReadModels, type Row } from '@charter/read-models';
import { metrics } from '@charter/telemetry';
import { Injectable, type OnModuleInit } from '@nestjs/common';
import { Beliefs } from './beliefs.ts';
import { Graph } from './graph.ts';
import { Keeper } from './keeper.ts';
import { Records } from './records.ts';
import { BELIEFS } from './rules/beliefs.ts';
import { iso } from './rules/paging.ts';

/** Longer arguments are left out of the list, whose size they would set. `show` has them. */
const LISTED_ARGUMENT_BYTES = 16_384;

type Settler = (request: SettleRequest) => Promise<Settlement>;

/** The Decision Queue. Settling an item is a command to whoever owns its cause. */
@Injectable()
export class Queue implements OnModuleInit {
  private readonly settlers = new Map<string, Settler>();

  constructor(
    private readonly bus: Bus,
    private readonly journal: Journal,
    private readonly models: ReadModels,
    private readonly records: Records,
    private readonly keeper: Keeper,
    private readonly graph: Graph,
    private readonly beliefs: Beliefs,
  ) {}

  /** Claims the items whose ids are of one kind. Policy owns the rest. */
  settleWith(kind: string, settler: Settler): void {
    this.settlers.set(kind, settler);
  }

  onModuleInit(): void {
    const { bus } = this;
    this.settleWith('dlb', (request) => bus.call(judgment.settleDispute, request));
    bus.handle(verbs.queue, (request) => this.list(request));
    bus.handle(verbs.show, async ({ caller, input: { id } }) => {
      await this.keeper.settled();
      const row = await this.models.get('QueueItem', id);
      // An item of no session, such as a proposal, can quote any of them.
      const hidden = caller.kind === 'session' && !row?.session;
      return this.describe(await this.records.visible(caller, id, hidden ? undefined : row));
    });
    bus.handle(verbs.reject, ({ caller, input }) => this.settle({ ...input, caller, approve: false }));
    bus.handle(verbs.approve, async ({ caller, input }) => {
      if (input.assumes && kindOf(input.id) !== 'apr')
        throw new Problem('invalid', 'Only the approval of an action or a request can rest on assumptions.');
      const assumes = input.assumes && (await this.beliefs.rely(caller, input.assumes, BELIEFS));
      return this.settle({ ...input, assumes, caller, approve: true });
    });
    bus.handle(waitingItems, async ({ workspace }) => {
      await this.keeper.settled();
      const where = { workspace: { in: [workspace, ORG] } };
      const rows = await this.models.prisma.queueItem.findMany({
        where,
        select: { id: true },
        orderBy: { rank: 'asc' },
      });
      return rows.map(({ id }) => id);
    });
    metrics.queueAge(async () => {
      const oldest = (await this.models.prisma.queueItem.aggregate({ _min: { at: true } }))._min.at;
      return oldest === null ? 0 : (Date.now() - oldest) / 1000;
    });
  }

  private settle(request: SettleRequest): Promise<Settlement> {
    return this.settlers.get(kindOf(request.id))?.(request) ?? this.bus.call(policy.settle, request);
  }

  async list({ caller, input }: RequestOf<typeof verbs.queue>): Promise<OutputOf<typeof verbs.queue>> {
    await this.keeper.settled();
    const { limit } = input;
    const where =
      caller.kind === 'session'
        ? { session: caller.session }
        : { workspace: { in: [caller.workspace, ORG] } };
    const everything = input.all || caller.kind === 'session' || caller.tier === 'auditor';
    const rows: Row<'QueueItem'>[] = [];
    for (let after = input.cursor; rows.length <= limit;) {
      const page = await this.models.prisma.queueItem.findMany({
        where: { ...where, rank: { gt: after ?? '' } },
        orderBy: { rank: 'asc' },
        take: limit + 100,
      });
      rows.push(
        ...page.filter((row) => everything || mayDecide(caller, JSON.parse(row.approvers) as Approvers)),
      );
      if (page.length < limit + 100) break;
      after = page.at(-1)?.rank;
    }
    const items = rows.slice(0, limit).map(async (row) => {
      const item = await this.describe(row);
      const bytes = JSON.stringify(item.args ?? null).length;
      return bytes > LISTED_ARGUMENT_BYTES
        ? { ...item, args: undefined, details: { argumentBytes: bytes } }
        : item;
    });
    return { items: await Promise.all(items), next: rows.length > limit ? rows[limit - 1]?.rank : undefined };
  }

  private async describe(row: Row<'QueueItem'>): Promise<QueueItem> {
    const session = row.session === null ? undefined : await this.models.get('Session', row.session);
    const { event, content } = await this.journal.entry(row.stream, row.revision);
    const { reason, details } = (content ?? {}) as Pick<QueueItem, 'reason' | 'details'>;
    return {
      id: row.id,
      kind: row.kind as QueueKind,
      summary: row.summary,
      at: iso(row.at),
      expires: row.expiresAt === null ? undefined : iso(row.expiresAt),
      about: row.about,
      ...(await this.approversOf(row)),
      session: session?.id,
      agent: session?.agent,
      owner: session?.owner,
      task: session && (await this.records.taskOf(session)),
      reason: reason ?? ('reason' in event.facts ? event.facts.reason : undefined),
      details: details ?? (await this.statementOf(row.about)),
      evidence: row.evidence ? await this.graph.labelled(JSON.parse(row.evidence) as string[]) : undefined,
      ...(event.type === 'permission.requested' && {
        permission: event.facts.permission,
        details: {
          lasts: event.facts.lasts ? `${event.facts.lasts / 1000} seconds` : 'until the session ends',
        },
      }),
      ...(kindOf(row.about) === 'act' && (await this.callOf(row.about))),
    };
  }

  private async approversOf(
    row: Row<'QueueItem'>,
  ): Promise<Pick<QueueItem, 'approvers' | 'quorum' | 'approvedBy'>> {
    const approvers = JSON.parse(row.approvers) as Approvers;
    const quorum = quorumOf(approvers);
    if (quorum === 1) return { approvers };
    const counted = await this.models.prisma.edge.findMany({ where: { from: row.id, type: 'approved-by' } });
    return { approvers: withoutQuorum(approvers), quorum, approvedBy: counted.map(({ to }) => to) };
  }

  private async statementOf(id: string): Promise<QueueItem['details']> {
    if (!['asm', 'bet', 'dec'].includes(kindOf(id))) return undefined;
    return { statement: (await this.graph.labelled([id]))[0]?.label };
  }

  private async callOf(id: string): Promise<Partial<QueueItem>> {
    const row = await this.models.get('Action', id);
    if (!row) return {};
    const { event, content } = await this.journal.entry<'action.proposed'>(sessionStreamOf(id), row.revision);
    const { action, permission, observed, price } = event.facts;
    const rule = row.rule === null ? undefined : await this.models.get('Node', row.rule);
    return {
      action,
      permission,
      observed,
      rule: rule?.label,
      channel: (JSON.parse(rule?.details ?? '{}') as { channel?: string }).channel,
      args: content?.args,
      price: price > 0 ? toDollars(price) : undefined,
    };
  }
}
