import { LIMITS, Problem } from '@charter/contracts';
import { Lifecycle } from '@charter/hosting';
import { logger } from '@charter/telemetry';
import { Injectable } from '@nestjs/common';

/** How long shutdown waits for policy to come back and take an outcome. */
const LAST_CHANCE = 5_000;

/** Counts the calls under way, to refuse more than it can hold and to finish them before shutting down. */
@Injectable()
export class InFlight {
  private count = 0;
  private drainingSince: number | undefined;
  private readonly idle = Promise.withResolvers<void>();
  private readonly sleepers = new Set<() => void>();

  constructor(lifecycle: Lifecycle) {
    lifecycle.onDrain(() => {
      this.drainingSince = performance.now();
      for (const wake of this.sleepers) wake();
      return this.count === 0 ? undefined : this.idle.promise;
    });
  }

  get draining(): boolean {
    return this.drainingSince !== undefined;
  }

  get outOfTime(): boolean {
    return performance.now() - (this.drainingSince ?? Infinity) > LAST_CHANCE;
  }

  /** Takes on a new call. Pair it with `leave`. */
  enter(): void {
    if (this.draining) throw new Problem('unavailable', 'This gateway is shutting down. Try again.');
    if (this.count >= LIMITS.callsInFlight)
      throw new Problem('too-many', 'The gateway has too many calls under way. Try again.');
    this.count++;
  }

  leave(): void {
    if (--this.count === 0 && this.draining) this.idle.resolve();
  }

  /** Carries on with a call that has already been taken on, after its caller has been answered. */
  background(work: () => Promise<unknown>): void {
    this.count++;
    void work()
      .catch((err: unknown) => logger.error({ err }, 'A call could not be completed'))
      .finally(() => this.leave());
  }

  /** Gives nothing if shutdown begins first. */
  async unlessDraining<Value>(waiting: Promise<Value>): Promise<Value | undefined> {
    const { promise, resolve } = Promise.withResolvers<undefined>();
    const wake = (): void => resolve(undefined);
    this.sleepers.add(wake);
    try {
      return await Promise.race([waiting, promise]);
    } finally {
      this.sleepers.delete(wake);
    }
  }
}
