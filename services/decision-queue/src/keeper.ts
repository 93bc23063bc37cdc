import { setTimeout as sleep } from 'node:timers/promises';
import { Bus } from '@charter/bus';
import { policy, Problem, rootOf } from '@charter/contracts';
import { Journal } from '@charter/event-log';
import { Lifecycle } from '@charter/hosting';
import { Reaction, ReadModels } from '@charter/read-models';
import { logger } from '@charter/telemetry';
import { Injectable, type OnApplicationBootstrap } from '@nestjs/common';
import { Records } from './records.ts';

const TICK = 500;
const PAGE = 200;
/** How long a query waits for a sweep. Decisions never depend on one. */
const PATIENCE = 2_000;

/**
 * Tells policy where time, or a change of control, may have ended something. Policy decides whether it has, at
 * the stream's revision, so any number of replicas may ask.
 */
@Injectable()
export class Keeper implements OnApplicationBootstrap {
  private readonly reaction: Reaction;
  private readonly awaited: Pick<Reaction, 'sync'>[] = [];
  private readonly stopping = new AbortController();
  private readonly chores: ((now: number) => Promise<void>)[] = [(now) => this.sweepOverdue(now)];
  private ticking: Promise<void> | undefined;
  /** Every open tree has been swept under this control revision or a later one. */
  private swept = -1;
  private orphans: boolean;

  constructor(
    private readonly bus: Bus,
    private readonly records: Records,
    private readonly models: ReadModels,
    journal: Journal,
    lifecycle: Lifecycle,
  ) {
    this.reaction = new Reaction(
      {
        name: 'sweep',
        types: [
          'charter.applied',
          'token.revoked',
          'person.seen',
          'person.removed',
          'assumption.broken',
          'system.restored',
        ],
        react: async ({ revision }) => {
          if (revision > this.swept) await this.sweepEverything();
        },
      },
      journal,
      models,
    );
    this.orphans = lifecycle.soleSince !== undefined;
    lifecycle.onStop(async () => {
      this.stopping.abort();
      await Promise.all([this.reaction.stop(), this.ticking]);
    });
  }

  onApplicationBootstrap(): void {
    this.reaction.start();
    this.ticking = this.tick();
  }

  /** Adds something to do on each tick, with the read models current. Every replica does it. */
  everyTick(chore: (now: number) => Promise<void>): void {
    this.chores.push(chore);
  }

  /** Lets a query read its caller's own writes, and what those have made stale. */
  current(): Promise<void> {
    return this.after([this.reaction]);
  }

  /** Names a reaction that `settled` waits for. */
  awaitAlso(reaction: Pick<Reaction, 'sync'>): void {
    this.awaited.push(reaction);
  }

  /** Also lets a query see what signals and outcomes have led to. */
  settled(): Promise<void> {
    return this.after([this.reaction, ...this.awaited]);
  }

  private async after(reactions: Pick<Reaction, 'sync'>[]): Promise<void> {
    const waited = new AbortController();
    const synced = Promise.all(reactions.map((reaction) => reaction.sync()));
    await Promise.race([synced, sleep(PATIENCE, undefined, waited)]).catch(() => undefined);
    waited.abort();
    await this.records.projection.sync();
  }

  private async tick(): Promise<void> {
    const { signal } = this.stopping;
    while (!signal.aborted) {
      for (const chore of this.chores) {
        try {
          await this.records.projection.sync();
          await chore(Date.now());
        } catch (error) {
          logger[error instanceof Problem ? 'debug' : 'error']({ err: error }, 'A timer could not run');
        }
      }
      await sleep(TICK, undefined, { signal }).catch(() => undefined);
    }
  }

  private async sweepOverdue(now: number): Promise<void> {
    await this.sweepWhere(now, this.orphans ? Number.MAX_SAFE_INTEGER : now);
    this.orphans = false;
  }

  private async sweepEverything(): Promise<void> {
    const { revision } = await this.bus.call(policy.head, {});
    await this.records.projection.sync();
    await this.sweepWhere(Number.MAX_SAFE_INTEGER, Number.MAX_SAFE_INTEGER);
    this.swept = revision;
  }

  private async sweepWhere(dueBy: number, deadlineBy: number): Promise<void> {
    const { due, action } = this.models.prisma;
    const select = { id: true };
    const open = await Promise.all([
      due.findMany({ select, where: { at: { lte: dueBy } } }),
      action.findMany({ select, where: { state: 'running', deadline: { lte: deadlineBy } } }),
    ]);
    const oneForEachRoot = [...new Map(open.flat().map(({ id }) => [rootOf(id), id])).values()];
    while (oneForEachRoot.length > 0)
      await Promise.all(oneForEachRoot.splice(0, PAGE).map((id) => this.sweep(id)));
  }

  /** One damaged stream must not hold up the others. */
  private async sweep(id: string): Promise<void> {
    try {
      await this.bus.call(policy.sweep, { id });
    } catch (error) {
      if (error instanceof Problem && error.code !== 'internal') throw error;
      logger.error({ err: error, id }, 'A session could not be swept');
    }
  }
}
