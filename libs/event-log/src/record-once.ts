import type { Draft } from '@charter/contracts';
import { currentTraceparent } from '@charter/telemetry';
import { EMPTY, encode } from './envelope.ts';
import type { Journal } from './journal.ts';

/** Starts a stream with one event, unless it has been started. Says whether this call was the one that did. */
export async function recordOnce(
  journal: Journal,
  stream: string,
  draft: Draft,
  contentKey: string = stream,
): Promise<boolean> {
  const key = { id: contentKey, bytes: await journal.keys.ensure(contentKey) };
  const { record } = encode(draft, EMPTY, { stream, at: Date.now(), trace: currentTraceparent(), key });
  return (await journal.store.append([record])) === 'appended';
}
