import { setImmediate as nextTurn } from 'node:timers/promises';
import { Problem } from '@charter/contracts';
import type { Breathe } from './rules/runs.ts';

const SLICE_MS = 1;

/** For a long loop in a process that may also be deciding live actions. It throws once the signal aborts. */
export function pace(stopping: AbortSignal): Breathe {
  let since = performance.now();
  return () => {
    if (performance.now() - since < SLICE_MS) return undefined;
    if (stopping.aborted) throw new Problem('unavailable', 'Charter is stopping. Try again once it is back.');
    return nextTurn().then(() => void (since = performance.now()));
  };
}
