/**
 * Divides a fixed capacity among callers. Nobody may hold more than they leave free, so one caller alone gets
 * half, and there is room for a newcomer however busy the others are.
 */
export class Shares {
  private readonly held = new Map<string, number>();
  private free: number;

  constructor(capacity: number) {
    this.free = capacity;
  }

  /** Says whether there was room. Pair it with `release`. */
  take(holder: string, amount: number): boolean {
    const held = (this.held.get(holder) ?? 0) + amount;
    if (held > this.free - amount) return false;
    this.held.set(holder, held);
    this.free -= amount;
    return true;
  }

  release(holder: string, amount: number): void {
    const held = (this.held.get(holder) ?? 0) - amount;
    if (held > 0) this.held.set(holder, held);
    else this.held.delete(holder);
    this.free += amount;
  }
}

/** Counts each caller's requests in the current second. */
export class Rates {
  readonly most: number;
  private readonly counts = new Map<string, number>();
  private second = 0;

  constructor(most: number) {
    this.most = most;
  }

  allows(holder: string, now: number): boolean {
    const second = Math.floor(now / 1000);
    if (second !== this.second) {
      this.second = second;
      this.counts.clear();
    }
    const count = (this.counts.get(holder) ?? 0) + 1;
    this.counts.set(holder, count);
    return count <= this.most;
  }
}
