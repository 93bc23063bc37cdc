import { hash } from 'node:crypto';

/** Random choices that follow from a seed (Marsaglia's xorshift128). */
export class Chance {
  private readonly state: Uint32Array;

  constructor(seed: number) {
    this.state = new Uint32Array(Uint8Array.from(hash('md5', String(seed), 'buffer')).buffer);
  }

  fraction(): number {
    const { state } = this;
    const oldest = state[0]! ^ (state[0]! << 11);
    const newest = state[3]!;
    state.copyWithin(0, 1);
    state[3] = newest ^ (newest >>> 19) ^ oldest ^ (oldest >>> 8);
    return state[3] / 2 ** 32;
  }

  happens(probability: number): boolean {
    return this.fraction() < probability;
  }

  /** Both ends included. */
  between(least: number, most: number): number {
    return least + Math.floor(this.fraction() * (most - least + 1));
  }

  pick<Item>(items: readonly Item[]): Item {
    return items[this.between(0, items.length - 1)]!;
  }

  weighted<Name extends string>(weights: Record<Name, number>): Name {
    const entries = Object.entries(weights) as [Name, number][];
    let left = this.fraction() * entries.reduce((sum, [, weight]) => sum + weight, 0);
    return entries.find(([, weight]) => (left -= weight) < 0)![0];
  }
}
