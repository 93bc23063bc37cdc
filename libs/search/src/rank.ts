import { Leaders, type Scored } from './leaders.ts';
import { queryOf, termsOf } from './terms.ts';
import { TextIndex, type Tuning } from './text-index.ts';

const USUAL: Tuning = { saturation: 1.2, lengthPenalty: 0.75 };

/** Indexes a fixed list once. The function that it gives ranks the items that match a query, best first. */
export function ranker<Item>(
  items: readonly Item[],
  textOf: (item: Item) => string,
): (query: string, limit?: number) => Scored<Item>[] {
  const index = new TextIndex();
  items.forEach((item, slot) => index.add(slot, termsOf(textOf(item))));
  return (query, limit = items.length) => {
    const leaders = new Leaders<Item>(limit);
    const [scores] = TextIndex.score([index], queryOf(query), USUAL);
    scores?.forEach((score, slot) => leaders.offer(items[slot]!, score));
    return leaders.ranked;
  };
}
