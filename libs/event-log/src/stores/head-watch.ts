interface Waiter {
  after: bigint;
  wake(): void;
}

/** Wakes readers once the log's head passes their position. It polls only while someone waits. */
export class HeadWatch {
  readonly #readHead: () => Promise<bigint>;
  readonly #interval: number;
  readonly #waiters = new Set<Waiter>();
  #head = 0n;
  #timer: NodeJS.Timeout | undefined;
  #stopped = false;

  constructor(readHead: () => Promise<bigint>, interval: number) {
    this.#readHead = readHead;
    this.#interval = interval;
  }

  wait(after: bigint, signal: AbortSignal): Promise<void> {
    if (this.#head > after || signal.aborted || this.#stopped) return Promise.resolve();
    return new Promise((resolve) => {
      const wake = (): void => {
        this.#waiters.delete(waiter);
        signal.removeEventListener('abort', wake);
        resolve();
      };
      const waiter = { after, wake };
      this.#waiters.add(waiter);
      signal.addEventListener('abort', wake);
      this.#timer ??= this.#pollLater();
    });
  }

  advance(head: bigint): void {
    if (head > this.#head) this.#head = head;
    for (const waiter of this.#waiters) if (head > waiter.after) waiter.wake();
  }

  /** A failure wakes everyone, so that their own reads report it. */
  async poll(): Promise<void> {
    try {
      const remembered = this.#head;
      const head = await this.#readHead();
      // A database restored from a backup has a lower head than the one that was remembered.
      if (this.#head === remembered) this.#head = head;
      this.advance(head);
    } catch {
      this.#wakeAll();
    }
  }

  stop(): void {
    this.#stopped = true;
    clearTimeout(this.#timer);
    this.#wakeAll();
  }

  #pollLater(): NodeJS.Timeout {
    const tick = async (): Promise<void> => {
      if (this.#waiters.size > 0) await this.poll();
      this.#timer = this.#waiters.size > 0 ? this.#pollLater() : undefined;
    };
    return setTimeout(() => void tick(), this.#interval);
  }

  #wakeAll(): void {
    for (const waiter of this.#waiters) waiter.wake();
  }
}
