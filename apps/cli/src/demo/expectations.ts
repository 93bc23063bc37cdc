import { setTimeout as sleep } from 'node:timers/promises';
import type { ActionState, ActionView } from '@charter/contracts';
import { Failure } from '../exit.ts';
import type { Verdict } from './screen.ts';

export function offScript(what: string): never {
  throw new Failure(`The demo cannot go on: ${what}. This is a fault in Charter.`);
}

/** The script says what should happen, and the screen shows only what did. */
export function verdictOn({ action, state, reason }: ActionView, expected: ActionState): Verdict {
  if (state !== expected) offScript(`${action} is ${state}, not ${expected} (${reason})`);
  return { word: state, tone: state === 'done' ? 'good' : state === 'pending' ? 'waits' : 'stopped' };
}

export async function awaited<Found>(what: string, look: () => Promise<Found | undefined>): Promise<Found> {
  for (const deadline = Date.now() + 60_000; Date.now() < deadline; await sleep(50)) {
    const found = await look();
    if (found) return found;
  }
  return offScript(`${what} never came`);
}
