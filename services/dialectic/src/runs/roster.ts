import { setTimeout as sleep } from 'node:timers/promises';
import { Bus } from '@charter/bus';
import { LIMITS, Problem, sessionStreamOf, working, type Event } from '@charter/contracts';
import { Journal, Leases } from '@charter/event-log';
import { Lifecycle } from '@charter/hosting';
import { Reaction, ReadModels } from '@charter/read-models';
import { logger, withTraceparent } from '@charter/telemetry';
import { Injectable, type OnApplicationBootstrap } from '@nestjs/common';
import { Charters } from '../charters.ts';
import { Runner } from './runner.ts';
import { Transcripts } from './transcripts.ts';

const TAKEN_AT_ONCE = 64;
const SHORTEST_PAUSE = 25;
const LONGEST_PAUSE = 3_000;

/** Follows the log for work that names an agent, and for sessions that are to be run. */
@Injectable()
export class Roster implements OnApplicationBootstrap {
  private readonly reactions: Pick<Reaction, 'start' | 'stop'>[];

  constructor(
    private readonly bus: Bus,
    private readonly journal: Journal,
    private readonly charters: Charters,
    private readonly leases: Leases,
    private readonly transcripts: Transcripts,
    private readonly runner: Runner,
    readModels: ReadModels,
    lifecycle: Lifecycle,
  ) {
    const following = <Type extends Event['type']>(
      name: string,
      types: Type[],
      concurrency: number,
      act: (event: Event<Type>, stopping: AbortSignal) => Promise<void>,
    ): Reaction<Type> => {
      const react: typeof act = (event, stopping) => withTraceparent(event.trace, () => act(event, stopping));
      return new Reaction({ name, types, concurrency, react }, journal, readModels);
    };
    this.reactions = [
      following('ready work', ['work.ready'], TAKEN_AT_ONCE, (event, stopping) => this.take(event, stopping)),
      following('runs', ['session.started', 'work.taken'], LIMITS.runsAtOnce, async (event, stopping) => {
        const started = await this.startOf(event);
        if (started?.facts.run) await this.see(started, stopping);
      }),
    ];
    lifecycle.onDrain(async () => void (await Promise.all(this.reactions.map((each) => each.stop()))));
  }

  onApplicationBootstrap(): void {
    for (const reaction of this.reactions) reaction.start();
  }

  /** With no model, or if it cannot be taken now, the work stays open for an outside agent. */
  private async take({ workspace, facts }: Event<'work.ready'>, stopping: AbortSignal): Promise<void> {
    if (!(await this.charters.current()).charter.models.agent) return;
    await this.leases.complete({
      id: facts.id,
      workspace,
      stopping,
      isDone: async () => false,
      work: async () => {
        await this.bus.call(working.take, { workspace, work: facts.id }).catch((err: unknown) => {
          if (!(err instanceof Problem) || err.status >= 500) throw err;
          logger.debug({ err, work: facts.id }, 'Work was not taken up');
        });
      },
    });
  }

  /** Work's session starts before the work is claimed, and must not run unless the claim succeeds. */
  private async startOf(
    event: Event<'session.started' | 'work.taken'>,
  ): Promise<Event<'session.started'> | undefined> {
    if (event.type === 'session.started') return event.facts.work && !event.facts.parent ? undefined : event;
    return (await this.journal.entry<'session.started'>(sessionStreamOf(event.facts.session), 0)).event;
  }

  /** A held run has no lease, so waiting writes nothing to the log. The longer it waits, the less often it looks. */
  private async see(started: Event<'session.started'>, stopping: AbortSignal): Promise<void> {
    const { session: id } = started.facts;
    const isDone = async (): Promise<boolean> => {
      const run = await this.transcripts.read(id);
      return run.closed || this.runner.isHeld(run);
    };
    let since = Date.now();
    const work = (signal: AbortSignal): Promise<void> =>
      this.runner.work(id, signal).finally(() => (since = Date.now()));
    for (let run = await this.transcripts.open(started); !run.closed; run = await this.transcripts.read(id)) {
      await this.leases.complete({ id, workspace: started.workspace, stopping, isDone, work });
      const pause = Math.min(LONGEST_PAUSE, SHORTEST_PAUSE + (Date.now() - since) / 10);
      await sleep(pause, undefined, { signal: stopping });
    }
  }
}
