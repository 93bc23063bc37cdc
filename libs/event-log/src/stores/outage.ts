import { Problem } from '@charter/contracts';

/** Words a driver's failure for callers. The error is not kept as a cause, since it may hold the URL. */
export function outageOf(subject: string, error: unknown, password = ''): Problem {
  if (error instanceof Problem) return error;
  const { message, code } = error as { message?: string; code?: unknown };
  const reason = message || String(code);
  return new Problem(
    'unavailable',
    `${subject} is unavailable: ${password ? reason.replaceAll(password, '***') : reason}`,
  );
}

export function outage(store: string, error: unknown, password?: string): Problem {
  return outageOf(`The event log (${store})`, error, password);
}
