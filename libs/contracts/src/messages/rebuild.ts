import { message, type Message } from '../message.ts';

/** The services that keep projections. Each handles `rebuildIn` its own name, and `rebuild` asks them all. */
export const REBUILDERS = ['decision-queue', 'policy', 'memory', 'post-mortem'] as const;

/** Gives the number of events applied. */
export function rebuildIn(service: (typeof REBUILDERS)[number]): Message<Record<string, never>, number> {
  return message(service, 'rebuild', { timeout: () => 3_600_000 });
}
