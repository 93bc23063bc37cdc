import type { Event } from './index.ts';

export interface ErasureFacts {
  /** Alone in the stream `erasure-KEY`, and written before the key is destroyed. Its cause is the record erased. */
  'content.erased': { key: string; why: 'request' | 'retention' };
}

export const ERASURE_VERSIONS: Record<keyof ErasureFacts, number> = { 'content.erased': 1 };

/** The types of event that stand for an erasure. */
export const ERASING: readonly string[] = ['content.erased', 'memory.forgotten'];

/** The content key that an event gives leave to destroy. */
export function erasedBy(event: Event): string | undefined {
  if (event.type === 'content.erased') return event.facts.key;
  return event.type === 'memory.forgotten' ? event.facts.id : undefined;
}
