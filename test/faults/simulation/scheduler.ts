import { AsyncLocalStorage } from 'node:async_hooks';
import crypto from 'node:crypto';
import { syncBuiltinESMExports } from 'node:module';
import timers from 'node:timers/promises';
import type { Chance } from '../chance.ts';

const EPOCH = Date.UTC(2027, 0, 1);
const current = new AsyncLocalStorage<Host>();

class Task {
  cancelled = false;

  constructor(
    readonly host: Host,
    public due: number,
    readonly run: () => void,
  ) {}

  unref(): this {
    return this;
  }
}

/** One simulated process. Once it has crashed, nothing that it was waiting for ever happens. */
export class Host {
  alive = true;
  frozenUntil = 0;
  /** How far its wall clock is ahead. */
  skew = 0;

  constructor(
    readonly name: string,
    readonly scheduler: Scheduler,
  ) {}

  after(milliseconds: number, run: () => void): Task {
    return this.scheduler.add(new Task(this, this.scheduler.now + milliseconds, run));
  }

  enter<Result>(run: () => Result): Result {
    return current.run(this, run);
  }
}

export function thisHost(): Host {
  return current.getStore()!;
}

/** Runs every host's timers and deliveries one at a time, in simulated time. */
export class Scheduler {
  now = 0;
  /** The next one is last. */
  private readonly tasks: Task[] = [];

  constructor(readonly chance: Chance) {}

  add(task: Task): Task {
    this.tasks.splice(this.tasks.findLastIndex(({ due }) => due > task.due) + 1, 0, task);
    return task;
  }

  /** Runs one task and every promise that it settles, and gives its host. */
  async step(): Promise<Host> {
    for (;;) {
      const task = this.tasks.pop();
      if (!task) throw new Error('Nothing is left to run');
      const { host } = task;
      if (task.cancelled || !host.alive) continue;
      if (host.frozenUntil > task.due) {
        task.due = host.frozenUntil;
        this.add(task);
        continue;
      }
      this.now = task.due;
      host.enter(task.run);
      // A tick that is asked for from a promise comes only when no other promise is ready.
      await null;
      await new Promise((resolve) => process.nextTick(resolve));
      return host;
    }
  }
}

function sleep(host: Host, milliseconds = 0, value?: unknown, { signal }: { signal?: AbortSignal } = {}) {
  return new Promise((resolve, reject) => {
    signal?.throwIfAborted();
    const abort = () => reject(signal!.reason);
    signal?.addEventListener('abort', abort);
    host.after(milliseconds, () => (signal?.removeEventListener('abort', abort), resolve(value)));
  });
}

/** Gives code that runs on a host the simulation's time and chance. Other code notices nothing. */
export function virtualise(): void {
  const replace = (owner: object, name: string, simulated: (host: Host, ...args: never[]) => unknown) => {
    const real = Reflect.get(owner, name).bind(owner);
    Reflect.set(owner, name, (...args: never[]) => {
      const host = current.getStore();
      return host ? simulated(host, ...args) : real(...args);
    });
  };
  replace(Date, 'now', ({ scheduler, skew }) => EPOCH + Math.floor(scheduler.now) + skew);
  replace(performance, 'now', ({ scheduler }) => scheduler.now);
  replace(Math, 'random', ({ scheduler }) => scheduler.chance.fraction());
  replace(crypto, 'randomInt', ({ scheduler }, below: number) => scheduler.chance.between(0, below - 1));
  replace(globalThis, 'setTimeout', (host, run: () => void, delay: number) => host.after(delay, run));
  replace(globalThis, 'clearTimeout', (_, task?: Task) => task && (task.cancelled = true));
  replace(timers, 'setTimeout', sleep);
  replace(timers, 'setImmediate', (host) => sleep(host));
  syncBuiltinESMExports();
}
