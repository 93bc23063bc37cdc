export interface Scored<Item> {
  item: Item;
  score: number;
}

/** Keeps the few best of many scores above 0. Of equals, the first offered stays ahead. */
export class Leaders<Item> {
  /** Best first. */
  readonly ranked: Scored<Item>[] = [];
  /** What a score must exceed to get in. */
  bar = 0;
  private readonly limit: number;

  constructor(limit: number) {
    this.limit = limit;
  }

  offer(item: Item, score: number): void {
    if (!(score > this.bar)) return;
    const { ranked } = this;
    ranked.splice(ranked.findLastIndex((other) => other.score >= score) + 1, 0, { item, score });
    if (ranked.length > this.limit) ranked.pop();
    if (ranked.length === this.limit) this.bar = ranked.at(-1)!.score;
  }
}
