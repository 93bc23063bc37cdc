import { randomUUID } from 'node:crypto';
import type { Client } from '@charter/client';

const TICK_MS = 250;
const CLEAR = '\r\x1b[K';

/** Says how many of a thing are done, and what share of the whole that is if the whole is known. */
export type Report = (count: number, things: string, share?: number) => void;

function isWatched(): boolean {
  return process.stderr.isTTY && process.env.TERM !== 'dumb';
}

/** Keeps one line on standard error up to date until the work ends, and then erases it. Only at a terminal. */
export async function showingProgress<Result>(
  doing: string,
  work: (report: Report) => Promise<Result>,
): Promise<Result> {
  if (!isWatched()) return work(() => {});
  const start = performance.now();
  let [figures, drawnAt] = ['', start];
  const draw = (): void => {
    // Work that never yields to the timer is drawn when it reports.
    if (performance.now() - drawnAt < TICK_MS) return;
    drawnAt = performance.now();
    const line = `${doing}… ${figures}${Math.floor((drawnAt - start) / 1_000)} s`;
    process.stderr.write(CLEAR + line.slice(0, (process.stderr.columns || 80) - 1));
  };
  const timer = setInterval(draw, TICK_MS / 2);
  try {
    return await work((count, things, share) => {
      const percent = share === undefined ? '' : ` (${Math.min(100, Math.floor(100 * share))}%)`;
      figures = `${count.toLocaleString('en')} ${things}${percent}, `;
      draw();
    });
  } finally {
    clearInterval(timer);
    if (drawnAt > start) process.stderr.write(CLEAR);
    // A report that arrives late must not be drawn over the result.
    drawnAt = Infinity;
  }
}

/** Starts a replay of history under a name, and shows how far the server has got with it. */
export function withProgress<Result>(
  client: Client,
  start: (watch: string) => Promise<Result>,
): Promise<Result> {
  const watch = randomUUID();
  return showingProgress('Reading history', (report) => {
    const ask = async (): Promise<void> => {
      // It may have just ended, or be running in a replica that this request does not reach.
      const gauge = await client.progress({ watch }).catch(() => undefined);
      if (gauge) report(gauge.actions, 'actions', gauge.total ? gauge.done / gauge.total : undefined);
    };
    const timer = isWatched() ? setInterval(() => void ask(), 1_000) : undefined;
    return start(watch).finally(() => clearInterval(timer));
  });
}
