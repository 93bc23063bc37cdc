import { randomUUID } from 'node:crypto';
import type { Client } from '@charter/client';
import { note } from './output.ts';

/** Starts a replay of history under a name, and reports on standard error how far it has got until it ends. */
export async function withProgress<Result>(
  client: Client,
  start: (watch: string) => Promise<Result>,
): Promise<Result> {
  const watch = randomUUID();
  const count = (number: number): string => number.toLocaleString('en');
  const report = async (): Promise<void> => {
    // It may have just ended, or be running in a replica that this request does not reach.
    const gauge = await client.progress({ watch }).catch(() => undefined);
    if (!gauge) return;
    const share = gauge.total ? ` (${Math.min(100, Math.floor((100 * gauge.done) / gauge.total))}%)` : '';
    note(`Read ${count(gauge.actions)} actions${share}`);
  };
  const timer = setInterval(() => void report(), 2_000);
  try {
    return await start(watch);
  } finally {
    clearInterval(timer);
  }
}
