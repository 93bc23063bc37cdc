import { Bus } from '@charter/bus';
import {
  momentOf,
  asKind,
  kindOf,
  isWaitOver,
  LIMITS,
  Problem,
  sessionStreamOf,
  toDollars,
  verbs,
  type ActionState,
  type OutputOf,
  type RecordedAction,
  type RequestOf,
} from '@charter/contracts';
import { Journal } from '@charter/event-log';
import { ReadModels, type Row } from '@charter/read-models';
import { Injectable, type OnModuleInit } from '@nestjs/common';
import { Keeper } from './keeper.ts';
import { Records } from './records.ts';
import { iso, newestFirst, pageOf } from './rules/paging.ts';
import { holding, SEARCHED } from './rules/search.ts';

function describeAction(row: Row<'Action'>): RecordedAction {
  const { id, action, permission, session, agent, owner } = row;
  return {
    id,
    state: row.state as ActionState,
    action,
    permission,
    approval: row.approval ?? undefined,
    approved: row.grant && (row.approval || row.state === 'pending') ? true : undefined,
    reason: row.reason ?? undefined,
    at: iso(row.at),
    session,
    agent,
    owner,
    price: row.price > 0 ? toDollars(row.price) : undefined,
    trace: row.trace ?? undefined,
    runner: (row.runner ?? undefined) as RecordedAction['runner'],
    shadow: (row.shadow ?? undefined) as RecordedAction['shadow'],
  };
}

/** Answers what actions and sessions there have been. */
@Injectable()
export class Activity implements OnModuleInit {
  constructor(
    private readonly bus: Bus,
    private readonly journal: Journal,
    private readonly models: ReadModels,
    private readonly records: Records,
    private readonly keeper: Keeper,
  ) {}

  onModuleInit(): void {
    this.bus.handle(verbs.wait, (request) => this.wait(request));
    this.bus.handle(verbs.actions, (request) => this.actions(request));
    this.bus.handle(verbs.sessions, (request) => this.sessions(request));
  }

  private async wait({ caller, input }: RequestOf<typeof verbs.wait>): Promise<OutputOf<typeof verbs.wait>> {
    await this.keeper.current();
    const id = input.id.startsWith('apr_') ? asKind('act', input.id) : input.id;
    const request = kindOf(input.id) === 'apr' && (await this.models.get('Node', asKind('req', input.id)));
    if (request && (await this.records.maySee(caller, request))) {
      throw new Problem(
        'invalid',
        `${input.id} is a request, not an action. \`charter why ${input.id}\` shows where it stands, and \`charter can\` whether it holds.`,
      );
    }
    const look = async (): Promise<Row<'Action'>> =>
      this.records.visible(caller, input.id, await this.models.get('Action', id));
    const row = await this.records.until(input.wait, look, (found) =>
      isWaitOver(describeAction(found), input.untilAsked),
    );

    const stream = sessionStreamOf(id);
    const [call, end] = await Promise.all([
      this.journal.entry<'action.proposed'>(stream, row.revision),
      row.endRevision === null ? undefined : this.journal.entry<'action.finished'>(stream, row.endRevision),
    ]);
    const reason = [row.reason, end?.content?.reason].filter(Boolean).join(' ') || undefined;
    return { ...describeAction(row), args: call.content?.args, result: end?.content?.result, reason };
  }

  private async actions({
    caller,
    input,
  }: RequestOf<typeof verbs.actions>): Promise<OutputOf<typeof verbs.actions>> {
    await this.keeper.current();
    const { agent, state, trace, since } = input;
    const session = input.session ?? (caller.kind === 'session' ? caller.session : undefined);
    const { workspace } = caller;
    if (!(await this.records.maySee(caller, { workspace, session }))) return { items: [] };
    const at = since === undefined ? undefined : { gte: momentOf(since, Date.now()) };
    const where = { workspace, session, agent, state, trace, at };
    const { action } = this.models.prisma;
    if (!input.search) {
      const { rows, next } = pageOf(await action.findMany(newestFirst(where, input)), input.limit);
      return { items: rows.map(describeAction), next };
    }

    // A page looks through a fixed number of actions, so a word that is nowhere costs no more as history grows.
    const limit = LIMITS.actionsSearched;
    const query = newestFirst(where, { limit, cursor: input.cursor });
    const searched = pageOf(await action.findMany({ ...query, select: SEARCHED }), limit);
    const found = pageOf(searched.rows.filter(holding(input.search)), input.limit);
    const rows = await Promise.all(found.rows.map(({ id }) => this.models.get('Action', id)));
    return {
      items: rows.flatMap((row) => (row ? describeAction(row) : [])),
      next: found.next ?? searched.next,
    };
  }

  private async sessions({
    caller,
    input,
  }: RequestOf<typeof verbs.sessions>): Promise<OutputOf<typeof verbs.sessions>> {
    await this.keeper.current();
    if (input.roots && input.parent) throw new Problem('invalid', 'Give `roots` or `parent`, not both.');
    const { session } = this.models.prisma;
    const where = {
      workspace: caller.workspace,
      agent: input.agent,
      state: input.live ? 'live' : undefined,
      parent: input.roots ? null : input.parent,
    };
    const { rows, next } = pageOf(await session.findMany(newestFirst(where, input)), input.limit);
    const families = await session.groupBy({
      by: ['parent'],
      where: { parent: { in: rows.map(({ id }) => id) } },
      _count: true,
    });
    const children = new Map(families.map(({ parent, _count }) => [parent, _count]));
    const items = rows.map(async (row) => ({
      id: row.id,
      agent: row.agent,
      owner: row.owner,
      parent: row.parent ?? undefined,
      children: children.get(row.id),
      task: await this.records.taskOf(row),
      state: row.state as 'live' | 'timed-out' | 'ended',
      at: iso(row.at),
      expires: iso(row.expiresAt),
      budget: { limit: row.budget === null ? null : toDollars(row.budget), spent: toDollars(row.spent) },
    }));
    return { items: await Promise.all(items), next };
  }
}
