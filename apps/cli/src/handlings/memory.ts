import type { MemoryView } from '@charter/contracts';
import { layOut, table } from '../terminal/layout.ts';
import type { Handling } from '../verbs/handling.ts';

const SPANS = Object.entries({ y: 365 * 1440, mo: 30 * 1440, w: 7 * 1440, d: 1440, h: 60, m: 1 });

function ageOf(at: string): string {
  const minutes = (Date.now() - Date.parse(at)) / 60_000;
  const [unit, span] = SPANS.find(([, length]) => minutes >= length) ?? [];
  return span ? `${Math.floor(minutes / span)}${unit} ago` : 'just now';
}

/** A stale text is shortened here, so that the table does not cut off its mark. */
export function memoryRows(memories: readonly MemoryView[]): Record<string, unknown>[] {
  return memories.map(({ id, type, at, confidence, content, stale }) => ({
    type,
    age: ageOf(at),
    confidence: type === 'episode' ? null : `${Math.round(confidence * 100)}%`,
    content: stale
      ? `${content.length > 70 ? `${content.slice(0, 69)}…` : content} (STALE - contradicted)`
      : content,
    id,
  }));
}

export const recall: Handling<'recall'> = {
  render: ({ items }) => (items.length > 0 ? table(memoryRows(items)) : 'Nothing that you may read matches.'),
};

export const memories: Handling<'memories'> = {
  render: ({ items, next }) =>
    layOut({ items: memoryRows(items).map((row, at) => ({ scope: items[at]?.scope, ...row })), next }),
};

export const find: Handling<'find'> = {
  render({ items }) {
    const rows = items.map(({ action, type, available, price, missing }) => {
      return { action, type, available, price: price && `$${price}`, missing: missing ?? null };
    });
    return rows.length > 0 ? table(rows) : 'No action matches. `charter catalogue` lists them all.';
  },
};
