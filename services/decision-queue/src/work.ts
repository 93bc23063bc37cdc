import { Bus } from '@charter/bus';
import { checkedSubject, own, type Trigger } from '@charter/charter';
import {
  attribute,
  newIdUnder,
  Problem,
  sessionStreamOf,
  signalStreamOf,
  SUGGESTED,
  verbs,
  working,
  type Authority,
  type Caller,
  type OutputOf,
  type RequestOf,
  type Started,
  type StartRequest,
  type TakeRequest,
  type WorkItem,
  type WorkState,
} from '@charter/contracts';
import { fingerprint, Journal } from '@charter/event-log';
import { ReadModels, type Row } from '@charter/read-models';
import { Injectable, type OnModuleInit } from '@nestjs/common';
import { CharterVersions } from './charter-versions.ts';
import { Graph } from './graph.ts';
import { Keeper } from './keeper.ts';
import { Lanes } from './lanes.ts';
import { heardOf, permissionValues } from './rules/hearing.ts';
import {
  byQueue,
  checkTakeable,
  decideClose,
  decidePriority,
  decideProposed,
  unfinished,
  workIdOf,
  type Lane,
} from './rules/lane.ts';
import { iso, newestFirst, pageOf } from './rules/paging.ts';
import { notWaiting, Settling } from './settling.ts';

const SUGGESTED_PRIORITY = { priority: 25, shift: 10 };

/** Lists work, hands it to sessions, and moves its priority. */
@Injectable()
export class Work implements OnModuleInit {
  constructor(
    private readonly bus: Bus,
    private readonly journal: Journal,
    private readonly models: ReadModels,
    private readonly keeper: Keeper,
    private readonly lanes: Lanes,
    private readonly charters: CharterVersions,
    private readonly graph: Graph,
    private readonly settling: Settling,
  ) {}

  onModuleInit(): void {
    const { bus, lanes } = this;
    bus.handle(verbs.work, (request) => this.list(request));
    bus.handle(verbs.suggest, (request) => this.suggest(request));
    bus.handle(verbs.prioritise, (request) => this.prioritise(request));
    bus.handle(working.take, (request) => this.take(request));
    this.settling.own('pri', ({ about }, { id, caller, approve }) =>
      lanes.change(about, (lane) => {
        const item = lane.items.get(about);
        if (item?.proposal?.id !== id) throw notWaiting(id);
        return decideProposed(item, approve, attribute(caller));
      }),
    );
    this.settling.own('hld', ({ about }, { id, caller, approve }) =>
      lanes.change(about, (lane) => {
        const [item, by] = [lane.items.get(about), attribute(caller)];
        if (item?.state !== 'held') throw notWaiting(id);
        return approve
          ? [{ type: 'work.resumed', by, facts: { id: about } }]
          : decideClose(item, 'cancelled', by);
      }),
    );
  }

  private async list({ caller, input }: RequestOf<typeof verbs.work>): Promise<OutputOf<typeof verbs.work>> {
    await this.keeper.settled();
    const { state, agent, subject, limit, cursor = '' } = input;
    const where = { workspace: caller.workspace, state, agent, subject };
    const byPriority = {
      where: { ...where, rank: { gt: cursor } },
      orderBy: { rank: 'asc' },
      take: limit + 1,
    } as const;
    const { work } = this.models.prisma;
    const found = await (state === 'open'
      ? work.findMany(byPriority)
      : work.findMany(newestFirst(where, input)));
    const { rows, next } = pageOf(found, limit);
    return {
      items: await Promise.all(rows.map((row) => this.describe(caller, row))),
      next: next && state === 'open' ? rows.at(-1)?.rank : next,
    };
  }

  /** A task quotes its signal, so a session reads only that of its own work. */
  private async describe(caller: Caller, row: Row<'Work'>): Promise<WorkItem> {
    const { id, subject, priority, attempts } = row;
    const ours = [row.session, row.suggester].some(
      (session) =>
        caller.kind !== 'session' ||
        (session && sessionStreamOf(session) === sessionStreamOf(caller.session)),
    );
    return {
      id,
      subject,
      state: row.state as WorkState,
      priority,
      authority: JSON.parse(row.authority) as Record<string, string>,
      task: ours ? await this.lanes.taskOf(id) : undefined,
      trigger: row.trigger ?? undefined,
      signal: row.signal ?? undefined,
      agent: row.agent ?? undefined,
      session: row.session ?? undefined,
      attempts,
      at: iso(row.at),
    };
  }

  private async find(workspace: string, id: string): Promise<Row<'Work'>> {
    await this.keeper.settled();
    const row = await this.models.get('Work', id);
    if (row?.workspace === workspace) return row;
    throw new Problem(
      'not-found',
      `There is no work item ${id} in the workspace ${workspace}. See \`charter work\`.`,
    );
  }

  private async suggest({ caller, input }: RequestOf<typeof verbs.suggest>): Promise<WorkItem> {
    const { workspace, session } = caller;
    const { task, basedOn: causes = [] } = input;
    const subject = checkedSubject(input.subject ?? `session:${session}`);
    await this.graph.checkCited(caller, causes);
    const id = workIdOf(
      workspace,
      undefined,
      JSON.stringify([session, subject, await this.fingerprint(session, task)]),
    );
    const facts = { id, subject, authority: SUGGESTED, ...SUGGESTED_PRIORITY };
    await this.lanes.open({ by: attribute(caller), causes, facts, at: Date.now() }, task);
    return this.describe(caller, await this.find(workspace, id));
  }

  /** Lets a repeated suggestion find the first, without an id that its erased text could be guessed from. */
  private async fingerprint(session: string, task: string): Promise<string> {
    return fingerprint(await this.journal.keys.ensure(sessionStreamOf(session)), task);
  }

  private async prioritise({
    caller,
    input,
  }: RequestOf<typeof verbs.prioritise>): Promise<OutputOf<typeof verbs.prioritise>> {
    const { id } = await this.find(caller.workspace, input.id);
    const root =
      caller.kind === 'session' &&
      (await this.journal.entry<'session.started'>(sessionStreamOf(caller.session), 0));
    const effect: Authority['priority_effect'] = root ? root.event.facts.authority.priority_effect : 'none';
    const move = { ...input, caller, effect, proposal: newIdUnder(id, 'pri') };
    await this.lanes.change(id, (lane) => decidePriority(unfinished(lane, id), move));
    return this.lanes.read(id, (lane) => {
      const { priority, proposal } = unfinished(lane, id);
      return { id, priority, proposal: proposal?.priority === input.priority ? proposal.id : undefined };
    });
  }

  /**
   * The session starts before the work is claimed, and its token is given out only after. So a crash or a lost race
   * in between leaves a session that nobody can use, never work that nobody holds.
   */
  private async take({ workspace, work: id, taker }: TakeRequest): Promise<Started> {
    const row = await this.find(workspace, id);
    const trigger = await this.triggerOf(row);
    const check = (lane: Lane): void => {
      checkTakeable(lane, id, trigger?.concurrency);
      // `work.ready` can be read again after the work was released, and a second run could repeat what the first did.
      if (!taker && unfinished(lane, id).attempts > 0)
        throw new Problem('conflict', `${id} has been attempted, so only a person may start it again.`);
    };
    await this.lanes.read(id, check);
    const { authority, ...started } = await this.bus.call(working.start, {
      workspace,
      taker,
      task: taker?.task ?? (await this.lanes.taskOf(id)) ?? `Work on ${row.subject}`,
      ...(await this.groundsOf(row, trigger)),
    });
    const session = started.id;
    try {
      await this.lanes.change(id, (lane) => {
        check(lane);
        const by = taker ? attribute(taker.caller) : byQueue(workspace);
        return [{ type: 'work.taken', by, facts: { id, session, authority } }];
      });
    } catch (error) {
      await this.bus.call(working.stop, { session, why: 'its work could not be claimed' });
      throw error;
    }
    return started;
  }

  private async triggerOf({ id, workspace, trigger: name }: Row<'Work'>): Promise<Trigger | undefined> {
    if (name === null) return undefined;
    const trigger = own((await this.charters.of(workspace)).triggers ?? {}, name);
    if (trigger) return trigger;
    throw new Problem(
      'conflict',
      `The charter no longer has the trigger ${name}. End the work with \`charter outcome ${id} --failed\`.`,
    );
  }

  private async groundsOf(
    row: Row<'Work'>,
    trigger: Trigger | undefined,
  ): Promise<Pick<StartRequest, 'work' | 'trigger'>> {
    const { id, subject, signal, trigger: name } = row;
    const causes = await this.models.prisma.edge.findMany({ where: { from: id, type: 'caused-by' } });
    const evidence = await this.graph.labelled(causes.map(({ to }) => to));
    if (!trigger || !name || !signal)
      return { work: { id, subject, reason: `${row.suggester} suggested it.`, evidence } };
    const { event, content } = await this.journal.entry<'signal.received'>(signalStreamOf(signal), 0);
    if (!content) throw new Problem('conflict', `The signal behind ${id} has been erased.`);
    const reason = `The trigger ${name} heard ${event.facts.type}${trigger.when ? `, and ${trigger.when}` : ''}.`;
    return {
      work: { id, subject, reason, evidence },
      trigger: { name, values: permissionValues(trigger, heardOf(event, content)) },
    };
  }
}
