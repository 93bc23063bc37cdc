import { randomUUID } from 'node:crypto';
import { START, type EventStore, type Intake, type Position } from '@charter/event-log';
import { Changes } from './changes.ts';
import type { ReadModels } from './read-models.ts';
import type { NewRow } from './tables.ts';

const PAGE = 2_000;

/** How far a reaction has got, in a form that holds in any copy of the log. With no `next`, it is at the end. */
export interface Bookmark {
  reaction: string;
  /** The id of the first event that it has yet to handle. */
  next?: string;
}

/** Each store has its own, so that services still on the old one cannot overwrite those of a copy. */
export function checkpointId(reaction: string, store: string): string {
  return `${reaction}@${store}`;
}

export function checkpointOf(reaction: string, store: string, position: Position): NewRow<'Checkpoint'> {
  return { id: checkpointId(reaction, store), token: randomUUID(), store, version: 0, position, applied: 0 };
}

/**
 * Notes where the reactions are now. Call what it gives once the log has been read to its end: whatever they had
 * done by now is then in what was read.
 */
export async function noteReactions(
  models: ReadModels,
  store: EventStore,
): Promise<() => Promise<Bookmark[]>> {
  const suffix = checkpointId('', store.identity);
  const rows = await models.prisma.checkpoint.findMany({ where: { store: store.identity } });
  const bookmarkOf = async (reaction: string, position: Position): Promise<Bookmark> => {
    for (let more = true; more;) {
      const page = await store.readAll(position, { limit: 1 });
      if (page.items[0]) return { reaction, next: page.items[0].id };
      ({ position, more } = page);
    }
    return { reaction };
  };
  return () =>
    Promise.all(
      rows
        .filter(({ id }) => id.endsWith(suffix))
        .map(({ id, position }) => bookmarkOf(id.slice(0, -suffix.length), position)),
    );
}

/** Lets reactions go on in a copy from where they were, instead of meeting the whole history again. */
export async function placeBookmarks(
  models: ReadModels,
  store: string,
  copy: Intake,
  bookmarks: readonly Bookmark[],
): Promise<void> {
  const sought = new Set(bookmarks.flatMap(({ next }) => next ?? []));
  const before = new Map<string | undefined, Position>();
  let position = START;
  // A page gives only the position of its end, so one that holds a bookmark is read again in smaller ones.
  for (let more = true, limit = PAGE; more;) {
    const page = await copy.arrived(position, limit);
    const index = page.items.findIndex(({ id }) => sought.has(id));
    if (index > 0) {
      limit = index;
      continue;
    }
    if (index === 0) {
      sought.delete(page.items[0]!.id);
      before.set(page.items[0]!.id, position);
      continue;
    }
    ({ position, more } = page);
    limit = PAGE;
  }
  const changes = new Changes(models);
  for (const { reaction, next } of bookmarks)
    changes.put('Checkpoint', checkpointOf(reaction, store, before.get(next) ?? position));
  await models.commit(changes);
}
