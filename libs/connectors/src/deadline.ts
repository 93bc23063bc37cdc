import { Problem } from '@charter/contracts';

/** Stops waiting at `deadline`. The work itself goes on, since other calls may share it. */
export function before<T>(deadline: number, work: Promise<T>, waitingFor: string): Promise<T> {
  return new Promise((resolve, reject) => {
    const late = (): void => reject(new Problem('upstream', `Timed out waiting for ${waitingFor}.`));
    const timer = setTimeout(late, Math.max(0, deadline - Date.now()));
    work.then(resolve, reject).finally(() => clearTimeout(timer));
  });
}
