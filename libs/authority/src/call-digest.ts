import type { Call } from '@charter/contracts';
import { fingerprint } from '@charter/event-log';

/** Names one session's call with exactly these arguments. An approval is bound to it. */
export function callDigest(key: Buffer, { session, action }: Call, args: Record<string, unknown>): string {
  return fingerprint(key, [session, action, args]);
}
