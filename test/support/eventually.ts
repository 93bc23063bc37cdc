import { setTimeout as sleep } from 'node:timers/promises';

/** Repeats `attempt` until it neither throws nor gives false, and gives what it gave. */
export async function eventually<T>(attempt: () => T | Promise<T>, timeout = 30_000): Promise<T> {
  const deadline = Date.now() + timeout;
  for (let pause = 10; ; pause = Math.min(pause * 1.5, 250)) {
    try {
      const result = await attempt();
      if (result === false) throw new Error(`Still false after ${timeout} ms: ${attempt}`);
      return result;
    } catch (error) {
      if (Date.now() > deadline) throw error;
    }
    await sleep(pause);
  }
}
