export const AREAS = [
  'Configuration',
  'Server',
  'Bus',
  'Stores',
  'Secrets',
  'Integrations',
  'Models',
] as const;
export type Area = (typeof AREAS)[number];

export interface Finding {
  area: Area;
  /** Only a fault fails the command. `skipped` is something that could not be checked from here. */
  state: 'ok' | 'skipped' | 'warning' | 'fault';
  text: string;
  mend?: string;
}

export interface Findings {
  ok(text: string): Finding;
  skipped(text: string, mend?: string): Finding;
  warning(text: string, mend: string): Finding;
  fault(text: string, mend: string): Finding;
}

export function findingsIn(area: Area): Findings {
  const as =
    (state: Finding['state']) =>
    (text: string, mend?: string): Finding => ({ area, state, text, mend });
  return { ok: as('ok'), skipped: as('skipped'), warning: as('warning'), fault: as('fault') };
}

export function causeOf(error: unknown): string {
  const { message, code } = error as NodeJS.ErrnoException;
  return message || code || String(error);
}
