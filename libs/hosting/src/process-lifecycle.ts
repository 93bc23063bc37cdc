import { logger } from '@charter/telemetry';
import { Lifecycle } from './lifecycle.ts';

type Step = () => Promise<void> | void;

const CHECK_MS = 2_000;

/** Gives what `work` gives, or undefined if it takes longer. */
export async function within<T>(milliseconds: number, work: Promise<T> | T): Promise<T | undefined> {
  let timer: NodeJS.Timeout | undefined;
  const late = new Promise<undefined>(
    (resolve) => (timer = setTimeout(() => resolve(undefined), milliseconds)),
  );
  return Promise.race([work, late]).finally(() => clearTimeout(timer));
}

/** Runs the steps side by side. One that fails or hangs does not keep the process from stopping. */
async function runAll(phase: string, steps: Step[], milliseconds: number): Promise<void> {
  const all = steps.splice(0).map(async (step) => {
    try {
      await step();
    } catch (err) {
      logger.error({ err }, `A step failed while ${phase}`);
    }
  });
  if (!(await within(milliseconds, Promise.all(all))))
    logger.warn(`Gave up ${phase} after ${milliseconds} ms`);
}

export class ProcessLifecycle extends Lifecycle {
  readonly soleSince: number | undefined;
  readonly #checks: { name: string; check: () => Promise<boolean> | boolean; running?: Promise<boolean> }[] =
    [];
  readonly #drains: Step[] = [];
  readonly #stops: Step[] = [];

  constructor(soleSince?: number) {
    super();
    this.soleSince = soleSince;
  }

  readyWhen(name: string, check: () => Promise<boolean> | boolean): void {
    this.#checks.push({ name, check });
  }

  onDrain(drain: Step): void {
    this.#drains.push(drain);
  }

  onStop(stop: Step): void {
    this.#stops.push(stop);
  }

  /** The names of the checks that fail. Anyone may ask, so a check that is still running is not begun again. */
  async failing(): Promise<string[]> {
    const passed = await Promise.all(
      this.#checks.map((entry) => {
        entry.running ??= Promise.try(entry.check)
          .catch(() => false)
          .finally(() => (entry.running = undefined));
        return within(CHECK_MS, entry.running);
      }),
    );
    return this.#checks.filter((_, index) => !passed[index]).map(({ name }) => name);
  }

  drain(milliseconds: number): Promise<void> {
    return runAll('finishing calls in flight', this.#drains, milliseconds);
  }

  stop(milliseconds: number): Promise<void> {
    return runAll('stopping', this.#stops, milliseconds);
  }
}
