import { setImmediate as nextTurn } from 'node:timers/promises';

const MOST_TURNS = 4;

/**
 * Waits one turn of the event loop, and a few more for as long as each adds to the queue. A commit costs as much as
 * several actions, so a busy process makes fewer, while a lone writer waits no longer.
 */
export async function gather(queue: readonly unknown[]): Promise<void> {
  for (let turn = 0, seen = 1; turn < MOST_TURNS; turn++, seen = queue.length) {
    await nextTurn();
    if (queue.length <= seen) return;
  }
}
