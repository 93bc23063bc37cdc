import { Problem } from '@charter/contracts';
import { LRUCache } from 'lru-cache';
import { decodeNext, EMPTY, type Head } from '../envelope.ts';
import {
  START,
  type EventStore,
  type Intake,
  type Page,
  type Position,
  type StoredRecord,
} from '../store.ts';

export interface CopyProgress {
  /** How many records the target holds, counting those of an earlier, interrupted run. */
  records: number;
}

const PAGE = 2000;
const REMEMBERED_STREAMS = 100_000;

/**
 * Copies a log to an empty store, in order, checking every chain. Run again after an interruption, it carries on.
 * The source is sealed only when the target has caught up, so it serves until then, and is left as it was if
 * its chains are broken. The target is unusable until it has everything. `alongside` copies what belongs with the
 * log: once before the seal, when failing costs nothing, and again after it, when it is given the whole copy.
 */
export async function copyLog(
  source: EventStore,
  target: EventStore,
  onProgress: (progress: CopyProgress) => void = () => {},
  alongside: (whole?: Intake) => Promise<void> = async () => {},
): Promise<CopyProgress> {
  if (source.identity === target.identity) {
    throw new Problem(
      'invalid',
      'The source and the target are the same event log. Copy to a new, empty store.',
    );
  }
  // An unusable source is found out before the target is marked as its copy.
  await source.readAll(START, { limit: 1 });
  const intake = await target.receive(source.identity);
  const earlier = arrived(intake);
  const chains = new Chains(source);
  let position = START;
  let records = 0;

  const catchUp = async (): Promise<void> => {
    for await (const page of pages(
      (after) => source.readAll(after, { limit: PAGE, content: true }),
      position,
    )) {
      await chains.check(page.items);
      const missing = await withoutCopied(page.items, earlier);
      if (missing.length > 0) await intake.load(missing);
      position = page.position;
      records += page.items.length;
      if (page.items.length > 0) onProgress({ records });
    }
  };

  await catchUp();
  if (!(await earlier.next()).done) throw diverged();
  await alongside();
  await source.seal();
  await catchUp();
  await alongside(intake);
  await intake.finish();
  return { records };
}

/** Reads each page while the one before it is being handled. */
async function* pages(
  read: (after: Position) => Promise<Page<StoredRecord>>,
  from: Position,
): AsyncGenerator<Page<StoredRecord>> {
  let next: Promise<Page<StoredRecord>> | undefined = read(from);
  while (next) {
    const page: Page<StoredRecord> = await next;
    next = page.more ? read(page.position) : undefined;
    next?.catch(() => {});
    yield page;
  }
}

async function* arrived(intake: Intake): AsyncGenerator<StoredRecord> {
  for await (const page of pages((after) => intake.arrived(after, PAGE), START)) yield* page.items;
}

/** What an earlier run left in the target must be exactly how the source begins. */
async function withoutCopied(
  records: StoredRecord[],
  earlier: AsyncGenerator<StoredRecord>,
): Promise<StoredRecord[]> {
  for (const [index, record] of records.entries()) {
    const copied = await earlier.next();
    if (copied.done) return records.slice(index);
    if (copied.value.hash !== record.hash) throw diverged();
  }
  return [];
}

function diverged(): Problem {
  return new Problem(
    'conflict',
    'The unfinished copy in the target does not match the source. Copy to a new, empty store.',
  );
}

/** Follows every stream's chain. A head that has dropped out of memory is read again from the source. */
class Chains {
  readonly #source: EventStore;
  readonly #heads = new LRUCache<string, Head>({ max: REMEMBERED_STREAMS });

  constructor(source: EventStore) {
    this.#source = source;
  }

  async check(records: readonly StoredRecord[]): Promise<void> {
    for (const record of records) {
      const { stream, revision, hash } = record;
      const head = this.#heads.get(stream) ?? (revision === 0 ? EMPTY : await this.#headBefore(record));
      try {
        decodeNext(record, head);
      } catch (error) {
        throw new Problem(
          'invalid',
          `${(error as Error).message}. The copy has stopped. Restore the source from a backup, then copy it to a new store.`,
        );
      }
      this.#heads.set(stream, { revision, hash });
    }
  }

  async #headBefore({ stream, revision }: StoredRecord): Promise<Head> {
    const [previous] = await this.#source.read(stream, revision - 1, 1);
    return previous ?? EMPTY;
  }
}
