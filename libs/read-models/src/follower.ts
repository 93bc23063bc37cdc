import { setImmediate as yieldToLoop, setTimeout as sleep } from 'node:timers/promises';
import { Problem, type EventType } from '@charter/contracts';
import { START, type Journal, type Position } from '@charter/event-log';
import { logger, metrics } from '@charter/telemetry';

/** How many events one step looks at. It bounds how long the event loop is held. */
export const BATCH = 500;
/** How often a position that changed nothing else is worth a write. */
export const CHECKPOINT_MS = 1_000;
/** How long a caller waits, and how far behind a follower may be and still count as ready. */
export const PATIENCE_MS = 10_000;
const LOG_EVERY_MS = 2_000;

export function backOff(failures: number): number {
  return Math.min(25 * 2 ** failures, 5_000);
}

/** Resolves after the time, or as soon as the signal aborts. */
export function pause(milliseconds: number, signal: AbortSignal): Promise<void> {
  return sleep(milliseconds, undefined, { signal }).catch(() => {});
}

/** The loop that follows the log, for projections and reactions alike. */
export abstract class Follower {
  protected readonly journal: Journal;
  /** Such as `projection actions`. It also names the checkpoint. */
  protected readonly title: string;
  /** Everything up to here has been read. */
  protected position: Position = START;

  /** The only types of event that it reads, if it does not read all. */
  private readonly types: readonly EventType[] | undefined;
  private running: { done: Promise<void>; stop: AbortController } | undefined;
  private stopped = false;
  private idle: AbortController | undefined;
  /** Shared by the callers who have asked since the current step began. */
  private asked: { pass: PromiseWithResolvers<void>; timely?: Promise<void> } | undefined;
  private failures = 0;
  private reachedEnd = false;
  private behindSince: number | undefined;

  constructor(title: string, journal: Journal, types?: readonly EventType[]) {
    this.types = types;
    this.title = title;
    this.journal = journal;
    metrics.projectionLag(title, () => (this.running ? this.lag() / 1000 : undefined));
  }

  /** Handles one page of the log, and says whether there is more. */
  protected abstract step(stopping: AbortSignal): Promise<boolean>;

  /** How long to let events gather, given how long the log has been quiet. */
  protected abstract gatherFor(quietMs: number): number;

  start(): void {
    this.stopped = false;
    if (this.running) return;
    const stop = new AbortController();
    this.running = { stop, done: this.follow(stop.signal) };
  }

  async stop(): Promise<void> {
    this.stopped = true;
    this.running?.stop.abort();
    this.idle?.abort();
    await this.running?.done;
    this.running = undefined;
  }

  /** Resolves once everything acknowledged before the call has been handled. It never hangs. */
  async sync(): Promise<void> {
    if (this.failures > 0 && this.lag() > PATIENCE_MS) throw this.unavailable('is failing');
    const pass = this.nextPass();
    return this.asked ? (this.asked.timely ??= this.inTime(pass)) : pass;
  }

  caughtUp(): boolean {
    return !this.stopped && this.reachedEnd && this.failures === 0 && this.lag() < PATIENCE_MS;
  }

  /** Like `sync`, but waits for as long as there is progress. */
  protected nextPass(): Promise<void> {
    if (this.stopped) return Promise.reject(this.unavailable('has stopped'));
    this.asked ??= { pass: Promise.withResolvers() };
    const { promise } = this.asked.pass;
    this.start();
    this.idle?.abort();
    return promise;
  }

  protected inTime(work: Promise<unknown>): Promise<void> {
    return new Promise((resolve, reject) => {
      const timer = setTimeout(
        () => reject(this.unavailable('is still catching up with the log')),
        PATIENCE_MS,
      );
      work.then(() => resolve(), reject).finally(() => clearTimeout(timer));
    });
  }

  protected unavailable(state: string): Problem {
    return new Problem(
      'unavailable',
      `The ${this.title} ${state}. Try again shortly, or see the server's log.`,
    );
  }

  private lag(): number {
    return this.behindSince === undefined ? 0 : performance.now() - this.behindSince;
  }

  private async follow(stopping: AbortSignal): Promise<void> {
    let waiting: PromiseWithResolvers<void>[] = [];
    let loggedAt = -Infinity;
    const admit = (): void => {
      if (this.asked) waiting.push(this.asked.pass);
      this.asked = undefined;
    };
    const answer = (problem?: Problem): void => {
      for (const pass of waiting) {
        if (problem) pass.reject(problem);
        else pass.resolve();
      }
      waiting = [];
    };

    await yieldToLoop();
    while (!stopping.aborted) {
      // Only a read that begins after a call is sure to see all that was acknowledged before it.
      admit();
      this.behindSince ??= performance.now();
      try {
        const more = await this.step(stopping);
        this.failures = 0;
        if (!more) {
          this.reachedEnd = true;
          this.behindSince = undefined;
          answer();
          await this.rest((woken) => this.awaitEvents(woken));
        }
      } catch (err) {
        // Every caller prompts another try, so the log's pace is set apart from theirs.
        if (performance.now() - loggedAt > LOG_EVERY_MS) {
          loggedAt = performance.now();
          logger.error({ err }, `The ${this.title} failed, and will try again`);
        }
        answer(this.unavailable('is failing'));
        const delay = backOff(this.failures++);
        await this.rest((woken) => pause(delay, woken));
      }
      await yieldToLoop();
    }
    admit();
    answer(this.unavailable('has stopped'));
  }

  /** Waits, unless a caller needs a pass or the follower stops. */
  private async rest(wait: (woken: AbortSignal) => Promise<void>): Promise<void> {
    if (this.asked || this.stopped) return;
    this.idle = new AbortController();
    await wait(this.idle.signal);
    this.idle = undefined;
  }

  private async awaitEvents(woken: AbortSignal): Promise<void> {
    const since = performance.now();
    if (this.types) this.position = await this.journal.lookout.wait(this.position, this.types, woken);
    else await this.journal.store.changed(this.position, woken);
    const gather = this.gatherFor(performance.now() - since);
    if (gather > 0 && !woken.aborted) await pause(gather, woken);
  }
}
