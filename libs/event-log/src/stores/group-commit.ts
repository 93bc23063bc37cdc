import { gather } from '../gather.ts';
import type { StoredRecord } from '../store.ts';
import type { Outcome } from './phased-store.ts';

export type Append = readonly StoredRecord[];

interface Waiting {
  records: Append;
  bytes: number;
  resolve(outcome: Outcome): void;
  reject(error: unknown): void;
}

const GROUP_BYTES = 16 * 1024 * 1024;

/** Gathers the appends that arrive together, and those that arrive during a commit, into one commit. */
export class GroupCommit {
  readonly #commit: (appends: Append[]) => Promise<Outcome[]>;
  readonly #queue: Waiting[] = [];
  #busy = false;

  constructor(commit: (appends: Append[]) => Promise<Outcome[]>) {
    this.#commit = commit;
  }

  add(records: Append, bytes: number): Promise<Outcome> {
    return new Promise((resolve, reject) => {
      this.#queue.push({ records, bytes, resolve, reject });
      if (!this.#busy) this.#schedule();
    });
  }

  #schedule(): void {
    this.#busy = true;
    void gather(this.#queue).then(() => this.#flush());
  }

  async #flush(): Promise<void> {
    let bytes = 0;
    const last = this.#queue.findIndex((waiting) => (bytes += waiting.bytes) >= GROUP_BYTES);
    const group = this.#queue.splice(0, last < 0 ? Infinity : last + 1);
    try {
      const outcomes = await this.#commit(group.map((waiting) => waiting.records));
      outcomes.forEach((outcome, index) => group[index]?.resolve(outcome));
    } catch (error) {
      // Those queued behind a failure would each wait out the same time-out in turn.
      for (const waiting of [...group, ...this.#queue.splice(0)]) waiting.reject(error);
    }
    this.#busy = false;
    if (this.#queue.length > 0) this.#schedule();
  }
}
