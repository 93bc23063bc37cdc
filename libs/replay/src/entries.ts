import type { EventType } from '@charter/contracts';
import { decode, openContent, START, type Entry, type Journal } from '@charter/event-log';

const PAGE = 1_000;

/** Looks each key up once. Use one for a page and no longer, so that an erasure takes effect. */
export function keyFinder({ keys }: Pick<Journal, 'keys'>): (id: string) => Promise<Buffer | undefined> {
  const found = new Map<string, Promise<Buffer | undefined>>();
  return (id) => found.get(id) ?? found.set(id, keys.find(id)).get(id)!;
}

/** The whole log in order, a page at a time. Only events of these types come with their content. */
export async function* pagesOf(journal: Journal, withContent: readonly EventType[]): AsyncGenerator<Entry[]> {
  for (let position = START, more = true; more;) {
    const page = await journal.store.readAll(position, { limit: PAGE, content: withContent.length > 0 });
    const keyOf = keyFinder(journal);
    const entries: Entry[] = [];
    for (const record of page.items) {
      const event = decode(record);
      const { sealed } = event;
      const key = sealed && withContent.includes(event.type) && (await keyOf(sealed.key));
      const content = key && record.content ? openContent(key, record.content, sealed.digest) : undefined;
      entries.push({ event, content } as Entry);
    }
    yield entries;
    ({ position, more } = page);
  }
}
