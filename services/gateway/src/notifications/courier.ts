import type { Bus } from '@charter/bus';
import type { Notify } from '@charter/charter';
import {
  byService,
  LIMITS,
  Problem,
  verbs,
  waitingItems,
  type Draft,
  type MemberCaller,
} from '@charter/contracts';
import type { Streams } from '@charter/event-log';
import { Cron } from 'croner';
import { latestDue } from '../intake/schedules.ts';
import { arrears, claimUntil, DIGEST, type Notice, type Notices, type Told } from '../rules/notices.ts';
import { endingOf } from '../rules/slack-messages.ts';
import type { Outlet } from './outlets.ts';

type Step = Omit<Draft<'notice.sent'>, 'by'> | Omit<Draft<'notice.closed'>, 'by'>;

function unlessGone(error: unknown): undefined {
  if (!(error instanceof Problem) || error.code !== 'not-found') throw error;
}

/** Brings one outlet level with one workspace's queue. A claim in the log keeps replicas from both sending. */
export class Courier {
  private readonly stream: string;
  /** It reads as an auditor does, and can decide nothing. */
  private readonly caller: MemberCaller;
  /** The end of the last period that this process found to hold nothing. */
  private quietThrough = 0;

  constructor(
    private readonly bus: Bus,
    private readonly notices: Streams<Notices>,
    readonly workspace: string,
    readonly outlet: Outlet,
    private readonly schedule: Notify['digest'] & { since: number },
  ) {
    this.stream = `notices-${workspace}`;
    this.caller = {
      kind: 'member',
      name: 'notifications',
      tier: 'auditor',
      roles: [],
      workspace,
      workspaces: [workspace],
      administers: false,
    };
  }

  /** Stops at the first failure, whose notice then waits its turn behind the others. */
  async deliver(stopping: AbortSignal): Promise<void> {
    const told = await this.notices.read(this.stream, ({ state }) =>
      structuredClone(state[this.outlet.name]),
    );
    const { raised, settled } = arrears(
      told,
      await this.bus.call(waitingItems, { workspace: this.workspace }),
      Date.now(),
    );
    for (const item of settled) if (!stopping.aborted) await this.settle(item);
    for (const item of raised) if (!stopping.aborted) await this.raise(item);
    await this.digest(told);
  }

  private raise(id: string): Promise<void> {
    const about = { outlet: this.outlet.name, item: id };
    return this.attempt(
      id,
      (told) => !told.open.get(id)?.sent,
      async () => {
        const item = await this.bus
          .call(verbs.show, { caller: this.caller, input: { id } })
          .catch(unlessGone);
        if (!item) return { type: 'notice.closed', facts: about };
        return { type: 'notice.sent', facts: { ...about, message: await this.outlet.raised(item) } };
      },
    );
  }

  private settle(id: string): Promise<void> {
    return this.attempt(
      id,
      (told) => told.open.has(id),
      async (notice) => {
        if (notice?.sent) {
          const input = verbs.why.input.parse({ id, depth: 1 });
          const graph = await this.bus.call(verbs.why, { caller: this.caller, input }).catch(unlessGone);
          await this.outlet.settled(endingOf(id, graph), notice.message);
        }
        return { type: 'notice.closed', facts: { outlet: this.outlet.name, item: id } };
      },
    );
  }

  private async digest({ digestedThrough, open }: Told): Promise<void> {
    const { cron: pattern, timezone, since: configured } = this.schedule;
    const [cron, now] = [new Cron(pattern, { timezone }), Date.now()];
    const since = digestedThrough ?? configured;
    const first = cron.nextRun(new Date(Math.max(since, this.quietThrough)))?.getTime() ?? Infinity;
    if (first > now || claimUntil(open.get(DIGEST), now) === undefined) return;
    const through = latestDue(cron, first, now);
    const input = { since: new Date(since).toISOString(), limit: LIMITS.pageSize };
    const page = await this.bus.call(verbs.done, { caller: this.caller, input });
    const items = page.items.filter(({ at }) => Date.parse(at) < through);
    if (items.length === 0 && page.next === undefined) return void (this.quietThrough = through);
    await this.attempt(
      DIGEST,
      (told) => told.digestedThrough === digestedThrough,
      async () => {
        await this.outlet.digest(items, page.next !== undefined, through);
        return { type: 'notice.closed', facts: { outlet: this.outlet.name, item: DIGEST, through } };
      },
    );
  }

  private async attempt(
    item: string,
    isOwed: (told: Told) => boolean,
    send: (notice: Notice | undefined) => Promise<Step>,
  ): Promise<void> {
    const by = byService('gateway', this.workspace);
    const outlet = this.outlet.name;
    const claim = await this.notices.run(this.stream, (turn) => {
      const notice = turn.state[outlet].open.get(item);
      const until = claimUntil(notice, turn.now);
      if (until === undefined || !isOwed(turn.state[outlet])) return undefined;
      turn.record([{ type: 'notice.claimed', by, facts: { outlet, item, until } }]);
      return { notice };
    });
    if (!claim) return;
    const step = await send(claim.notice);
    await this.notices.run(this.stream, (turn) => turn.record([{ ...step, by }]));
  }
}
