import type { Event } from '@charter/contracts';
import { discloseContent, type Journal, type StoredRecord } from '@charter/event-log';
import type { Disclosure } from '@charter/proofs';
import { keyFinder } from './entries.ts';

export type Discloser = (record: StoredRecord, index: number, withContent: boolean) => Promise<Disclosure>;

/**
 * Turns stored records into what an outsider gets, for one page. It checks nothing: a damaged record goes out as
 * it is, with no content, so that verification can name it.
 */
export function discloser(journal: Pick<Journal, 'keys'>): Discloser {
  const keyOf = keyFinder(journal);
  return async ({ hash, data, content: bytes }, index, withContent) => {
    const disclosure: Disclosure = { index, hash, data };
    const sealed = bytes && unlessDamaged(() => (JSON.parse(data) as Event).sealed);
    if (!bytes || !sealed) return disclosure;
    const key = withContent && (await keyOf(sealed.key));
    if (key) disclosure.content = unlessDamaged(() => discloseContent(key, bytes));
    else disclosure.content = withContent ? 'erased' : 'withheld';
    return disclosure;
  };
}

function unlessDamaged<Value>(read: () => Value): Value | undefined {
  try {
    return read();
  } catch {
    return undefined;
  }
}
