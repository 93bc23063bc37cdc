import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { byService, type Event } from '@charter/contracts';
import type { Journal } from './journal.ts';
import type { Snapshots } from './snapshots.ts';
import { Streams } from './streams.ts';

const LASTS = 9_000;
const RENEW = 3_000;
const RETRY = 500;

type Held = Event<'lease.held'>['facts'];

export interface Job {
  id: string;
  workspace: string;
  /** Who is recorded as holding the lease. The dialectic, if left out. */
  service?: string;
  stopping: AbortSignal;
  isDone(): Promise<boolean>;
  /** It must stop when the signal aborts, since another replica may then take over. */
  work(signal: AbortSignal): Promise<void>;
}

/** Keeps replicas from paying for the same work. It saves money only: expected revisions keep the record right. */
export class Leases {
  private readonly holder = randomUUID();
  private readonly streams: Streams<Held>;
  private readonly sole: boolean;

  /** With `sole`, there is no other replica, and so no lease is taken. */
  constructor(journal: Journal, snapshots: Snapshots, sole: boolean) {
    this.sole = sole;
    this.streams = new Streams<Held>(
      {
        version: 1,
        initial: () => ({ holder: '', until: 0 }),
        evolve: (_, event) => event.facts as Held,
        contentKey: () => 'leases',
      },
      journal,
      snapshots,
    );
  }

  /** Resolves once the job is done, by this replica or by another. */
  async complete(job: Job): Promise<void> {
    while (!(await job.isDone())) {
      if (this.sole) return job.work(job.stopping);
      if (await this.hold(job, LASTS)) return this.workHolding(job);
      await sleep(RETRY, undefined, { signal: job.stopping });
    }
  }

  private async workHolding(job: Job): Promise<void> {
    const lost = new AbortController();
    // A renewal that fails is tried again. Only another holder ends the work.
    const renew = async (): Promise<void> => {
      if (!(await this.hold(job, LASTS).catch(() => true)))
        lost.abort(new Error('Another replica took over'));
    };
    const renewing = setInterval(() => void renew(), RENEW);
    try {
      if (!(await job.isDone())) await job.work(AbortSignal.any([job.stopping, lost.signal]));
    } catch (error) {
      clearInterval(renewing);
      await this.hold(job, 0);
      throw error;
    } finally {
      clearInterval(renewing);
    }
  }

  private hold({ id, workspace, service = 'dialectic' }: Job, length: number): Promise<boolean> {
    const { holder } = this;
    return this.streams.run(`lease-${id}`, (turn) => {
      if (turn.state.holder !== holder && turn.state.until > turn.now) return false;
      const facts = { holder, until: turn.now + length };
      turn.record([{ type: 'lease.held', by: byService(service, workspace), facts }]);
      return true;
    });
  }
}
