import { setImmediate as nextTurn, setTimeout as sleep } from 'node:timers/promises';
import { Problem } from '@charter/contracts';
import type { Breathe } from './rules/runs.ts';

const SLICE_MS = 1;
/** A turn of the event loop that takes longer than this had other work in it. */
const BUSY_MS = 0.1;
/** A live action takes several turns, and should not wait for a slice in each. */
const REST_MS = 3;

/** For a long loop in a process that may also be deciding live actions. It throws once the signal aborts. */
export function pace(stopping: AbortSignal): Breathe {
  let since = performance.now();
  const giveWay = async (began: number): Promise<void> => {
    await nextTurn();
    if (performance.now() - began > BUSY_MS) await sleep(REST_MS);
    since = performance.now();
  };
  return () => {
    const now = performance.now();
    if (now - since < SLICE_MS) return undefined;
    if (stopping.aborted) throw new Problem('unavailable', 'Charter is stopping. Try again once it is back.');
    return giveWay(now);
  };
}
