import type { Journal } from '@charter/event-log';

/** Looks each key up once. Use one for a page and no longer, so that an erasure takes effect. */
export function keyFinder({ keys }: Pick<Journal, 'keys'>): (id: string) => Promise<Buffer | undefined> {
  const found = new Map<string, Promise<Buffer | undefined>>();
  return (id) => found.get(id) ?? found.set(id, keys.find(id)).get(id)!;
}
