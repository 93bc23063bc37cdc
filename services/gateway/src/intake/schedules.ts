import { setTimeout as sleep } from 'node:timers/promises';
import { Problem } from '@charter/contracts';
import { Lifecycle } from '@charter/hosting';
import { logger } from '@charter/telemetry';
import { Injectable, type OnApplicationBootstrap } from '@nestjs/common';
import { Cron } from 'croner';
import { Charters, type Applied } from '../catalogue/charters.ts';
import type { Address } from '../rules/filing.ts';
import { Intake } from './intake.ts';

const TICK = 500;

interface Clock {
  address: Address;
  cron: Cron;
  /** Its first due time that this process has not dealt with. */
  next: number;
}

function dueAfter(cron: Cron, time: number): number {
  return cron.nextRun(new Date(time))?.getTime() ?? Infinity;
}

/** The last due time up to `now`, given one that is no later. Halving finds it however many were missed. */
export function latestDue(cron: Cron, due: number, now: number): number {
  for (let limit = now; dueAfter(cron, due) <= now;) {
    const middle = Math.floor((due + limit) / 2);
    const later = dueAfter(cron, middle);
    if (later <= now && later > due) due = later;
    else if (middle > due) limit = middle;
    else break;
  }
  return due;
}

/** Every replica keeps time. A tick's id is its due time, so the log takes each once. */
@Injectable()
export class Schedules implements OnApplicationBootstrap {
  private readonly stopping = new AbortController();
  private clocks = new Map<string, Clock>();
  private ticking: Promise<void> | undefined;

  constructor(
    private readonly charters: Charters,
    private readonly intake: Intake,
    lifecycle: Lifecycle,
  ) {
    charters.onChange((applied) => this.wind(applied));
    lifecycle.onDrain(() => {
      this.stopping.abort();
      return this.ticking;
    });
  }

  onApplicationBootstrap(): void {
    this.ticking = this.keepTime();
  }

  private wind({ charter, at }: Applied): void {
    const clocks = new Map<string, Clock>();
    for (const [workspace, { sources }] of Object.entries(charter.workspaces)) {
      for (const [source, schedule] of Object.entries(sources)) {
        if (schedule.kind !== 'schedule') continue;
        const key = JSON.stringify([workspace, source, schedule]);
        const cron = new Cron(schedule.cron, { timezone: schedule.timezone });
        clocks.set(
          key,
          this.clocks.get(key) ?? { address: { workspace, source }, cron, next: dueAfter(cron, at) },
        );
      }
    }
    this.clocks = clocks;
  }

  private async keepTime(): Promise<void> {
    const { signal } = this.stopping;
    while (!signal.aborted) {
      try {
        const applied = await this.charters.refresh();
        await Promise.all([...this.clocks.values()].map((clock) => this.strike(applied, clock, Date.now())));
      } catch (err) {
        const passing = err instanceof Problem && err.code === 'unavailable';
        logger[passing ? 'debug' : 'error']({ err }, 'A schedule could not fire');
      }
      await sleep(TICK, undefined, { signal }).catch(() => undefined);
    }
  }

  private async strike(applied: Applied, clock: Clock, now: number): Promise<void> {
    const { address, cron, next } = clock;
    if (next > now) return;
    const due = new Date(latestDue(cron, next, now)).toISOString();
    const tick = { id: due, type: 'tick', subject: `schedule:${address.source}`, data: { due } };
    await this.intake.record(applied, address, [tick]).catch((err: unknown) => {
      if (!(err instanceof Problem) || err.status >= 500) throw err;
      logger.warn({ ...address, cause: err.message }, "A schedule's tick was refused");
    });
    clock.next = dueAfter(cron, now);
  }
}
