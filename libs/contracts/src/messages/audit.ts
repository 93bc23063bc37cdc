import { message } from '../message.ts';
import type { receipt } from '../verbs/audit.ts';
import type { OutputOf } from '../verbs/verb.ts';

export type Receipt = OutputOf<typeof receipt>;

/** Proves that these events of an action's stream are in the log. Content comes only with those in `shown`. */
export const prove = message<{ action: string; revisions: number[]; shown: number[] }, Receipt>(
  'policy',
  'prove',
  { timeout: () => 60_000 },
);
