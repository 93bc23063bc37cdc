import type { MemoryType } from '@charter/contracts';
import { blend, Leaders, queryOf, TextIndex, type Scored, type Tuning, type Vector } from '@charter/search';
import { byAge, confidenceOf, type Memory } from './memory.ts';
import type { Shelf } from './shelf.ts';

const DAY = 86_400_000;
const TUNING: Tuning = { saturation: 1.2, lengthPenalty: 0.4 };

/** Age never takes more than `1 - floor` away, so an old memory that answers the question is still found. */
const DECAY: Record<MemoryType, { halfLife: number; floor: number }> = {
  fact: { halfLife: 180 * DAY, floor: 0.7 },
  procedure: { halfLife: 365 * DAY, floor: 0.7 },
  episode: { halfLife: 30 * DAY, floor: 0.7 },
};
const STALE = 0.5;
/** What a passage borrows from those around it in its story. */
const CONTEXT = { question: 0.65, adjacent: 0.25, second: 0.2, best: 0.3, reach: 4 };
const NAMED_SPEAKER = 1.5;
const NAMED_MONTH = 2;

const MONTHS = 'january february march april may june july august september october november december'.split(
  ' ',
);
const MONTH = new RegExp(String.raw`\b(?:in|on|of|during|last|\d+\w*) (${MONTHS.join('|')})\b`, 'i');

export interface Question {
  text: string;
  type?: MemoryType;
  limit: number;
  now: number;
  meaning?: { query: Vector; vectors: (Vector | undefined)[][] };
}

export interface Hit {
  shelf: Shelf;
  memory: Memory;
}

/** Whether a time is in the month that the question names, if it names one. */
function monthTest(text: string): ((at: number) => boolean) | undefined {
  const month = MONTHS.indexOf(MONTH.exec(text)?.[1]?.toLowerCase() ?? '');
  if (month < 0) return undefined;
  const year = Number(/\b(?:19|20)\d\d\b/.exec(text)?.[0]);
  return (at) => {
    const date = new Date(at);
    return date.getUTCMonth() === month && (!year || date.getUTCFullYear() === year);
  };
}

/** An answer rarely repeats the words of its question, nor one step of a story those of the last. */
function contextOf({ passages }: Shelf, scores: Float32Array, slot: number): number {
  const story = passages[slot]?.story;
  let [lent, best] = [0, scores[slot]!];
  const last = Math.min(scores.length - 1, slot + CONTEXT.reach);
  for (let other = Math.max(0, slot - CONTEXT.reach); other <= last; other++) {
    const score = scores[other]!;
    if (score === 0 || other === slot || passages[other]?.story !== story) continue;
    const distance = Math.abs(other - slot);
    best = Math.max(best, score);
    if (other === slot - 1 && passages[other]?.asks) lent += CONTEXT.question * score;
    else if (distance <= 2) lent += (distance === 1 ? CONTEXT.adjacent : CONTEXT.second) * score;
  }
  return lent + CONTEXT.best * (best - scores[slot]!);
}

function weightOf(memory: Memory, now: number): number {
  const { halfLife, floor } = DECAY[memory.type];
  const recency = floor + (1 - floor) * 0.5 ** (Math.max(0, now - memory.at) / halfLife);
  return (recency * (1 + confidenceOf(memory))) / 2;
}

/** Puts each fact above those that it supersedes, even if only they matched the question. */
function newerFirst(ranked: Scored<Hit>[]): Scored<Hit>[] {
  const rivalOf = ({ shelf, memory }: Hit): Memory | undefined => shelf.topics.contradictorOf(memory);
  const placed = new Map<Memory, Scored<Hit>>();
  for (const [rival, group] of Map.groupBy(ranked, ({ item }) => rivalOf(item))) {
    const ordered = rival ? group.toSorted((a, b) => byAge(b.item.memory, a.item.memory)) : group;
    ordered.forEach(({ item }, at) => placed.set(item.memory, { item, score: group[at]!.score }));
  }
  for (let { item, score } of [...placed.values()]) {
    for (let rival = rivalOf(item); rival; rival = rivalOf(item)) {
      item = { shelf: item.shelf, memory: rival };
      score = Math.max(score / STALE, placed.get(rival)?.score ?? 0);
      placed.set(rival, { item, score });
    }
  }
  return [...placed.values()].sort((a, b) => b.score - a.score);
}

/** Ranks by relevance, recency and confidence. Only these shelves have any bearing on the answer. */
export function rank(shelves: readonly Shelf[], question: Question): Scored<Hit>[] {
  const { text, type, limit, now, meaning } = question;
  const query = queryOf(text);
  const inMonth = monthTest(text);
  const relevance = TextIndex.score(
    shelves.map(({ index }) => index),
    query,
    TUNING,
  );
  if (meaning) blend(relevance, meaning.vectors, meaning.query);

  const leaders = new Leaders<Hit>(limit);
  shelves.forEach((shelf, at) => {
    const scores = relevance[at]!;
    for (let slot = scores.length - 1; slot >= 0; slot--) {
      let score = scores[slot]!;
      if (score === 0 && !(slot > 0 && scores[slot - 1] && shelf.passages[slot - 1]?.asks)) continue;
      const passage = shelf.passages[slot];
      if (passage) score += contextOf(shelf, scores, slot);
      if (passage?.speaker && query.has(passage.speaker)) score *= NAMED_SPEAKER;
      if (score * (inMonth ? NAMED_MONTH : 1) <= leaders.bar) continue;

      const memory = shelf.memories[slot];
      if (!memory || (type && memory.type !== type)) continue;
      score *= weightOf(memory, now) * (inMonth?.(memory.at) ? NAMED_MONTH : 1);
      if (score > leaders.bar)
        leaders.offer({ shelf, memory }, shelf.topics.contradictorOf(memory) ? score * STALE : score);
    }
  });
  return newerFirst(leaders.ranked).slice(0, limit);
}
