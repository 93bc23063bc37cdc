import type { StoredRecord } from '../store.ts';

/** About half a second of a log at full speed, which is as far behind as its followers normally are. */
const KEPT_BYTES = 6 * 1024 * 1024;

/** The records that this process committed last, without content, so that following them needs no query. */
export class RecentRecords {
  #records: StoredRecord[] = [];
  /** The position before the first record. Positions have no gaps. */
  #after = 0;
  #bytes = 0;

  /** `head` is the position of the last of them. */
  add(records: readonly StoredRecord[], head: number): void {
    if (head - records.length !== this.#after + this.#records.length) {
      // Another process wrote in between.
      this.#records = [];
      this.#after = head - records.length;
      this.#bytes = 0;
    }
    for (const { stream, revision, id, type, data, hash } of records) {
      this.#records.push({ stream, revision, id, type, data, hash });
      this.#bytes += data.length;
    }
    if (this.#bytes <= KEPT_BYTES) return;
    let dropped = 0;
    while (this.#bytes > KEPT_BYTES * 0.75) this.#bytes -= this.#records[dropped++]!.data.length;
    this.#records = this.#records.slice(dropped);
    this.#after += dropped;
  }

  /** Those after one position and up to another, if all of them are here. */
  between(after: number, to: number): StoredRecord[] | undefined {
    if (after >= to || after < this.#after || to > this.#after + this.#records.length) return undefined;
    return this.#records.slice(after - this.#after, to - this.#after);
  }
}
