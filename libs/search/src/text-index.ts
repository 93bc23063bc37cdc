import { synonymsOf, type Query } from './terms.ts';

/** A posting packs a slot and a count into one small integer. */
const COUNT_BITS = 6;
const MOST_COUNT = 2 ** COUNT_BITS - 1;
/** Terms that begin with the same letters may be forms of one word. */
const FAMILY = 4;
const KINSHIP = 0.8;
const SYNONYMY = 0.5;
/** What the other forms and synonyms of a query's term add to its best match in a text. */
const ECHO = 0.5;

/** The two constants of BM25. */
export interface Tuning {
  /** How long repeats of a term go on adding to the score. */
  saturation: number;
  /** From 0 to 1: how much a long text is marked down. */
  lengthPenalty: number;
}

function familyOf(term: string): string | undefined {
  return term.length < FAMILY || /\d/.test(term) ? undefined : term.slice(0, FAMILY);
}

/** Covers what the stemmer misses: `config` and `configuration`, a late typing slip, other languages' endings. */
function kinship(one: string, other: string): number {
  if (one === other) return 1;
  let shared = FAMILY;
  while (one[shared] === other[shared]) shared++;
  if (shared === FAMILY && shared < Math.min(one.length, other.length) - 1) return 0;
  return (KINSHIP * shared) / Math.max(one.length, other.length);
}

/** An inverted index in memory. The owner numbers its texts from 0, and each number is a slot. */
export class TextIndex {
  private readonly postings = new Map<string, number[]>();
  private readonly families = new Map<string, string[]>();
  private readonly lengths: number[] = [];
  private texts = 0;
  private totalLength = 0;

  /** The slot must be empty. */
  add(slot: number, terms: readonly string[]): void {
    while (this.lengths.length <= slot) this.lengths.push(0);
    this.lengths[slot] = terms.length;
    this.texts++;
    this.totalLength += terms.length;
    for (const term of terms) {
      const postings = this.postings.get(term) ?? this.introduce(term);
      const last = postings.at(-1) ?? -1;
      if (last >> COUNT_BITS !== slot) postings.push((slot << COUNT_BITS) + 1);
      else if ((last & MOST_COUNT) < MOST_COUNT) postings[postings.length - 1] = last + 1;
    }
  }

  /** Takes the terms that were added. Afterwards the index is as if they never had been. */
  remove(slot: number, terms: readonly string[]): void {
    this.texts--;
    this.totalLength -= terms.length;
    for (const term of new Set(terms)) {
      const postings = this.postings.get(term) ?? [];
      postings.splice(
        postings.findLastIndex((posting) => posting >> COUNT_BITS === slot),
        1,
      );
      if (postings.length === 0) this.retire(term);
    }
  }

  /**
   * BM25 for each slot of each index, with 0 where nothing matches. The indexes count as one collection, and
   * nothing outside them has any bearing on a score.
   */
  static score(indexes: readonly TextIndex[], query: Query, tuning: Tuning): Float32Array[] {
    const { saturation, lengthPenalty } = tuning;
    const sum = (count: (index: TextIndex) => number): number =>
      indexes.reduce((total, index) => total + count(index), 0);
    const texts = sum((index) => index.texts);
    const base = saturation * (1 - lengthPenalty);
    const perTerm = (saturation * lengthPenalty * texts) / sum((index) => index.totalLength);
    const holders = (term: string): number => sum(({ postings }) => postings.get(term)?.length ?? 0);
    const scores = indexes.map(({ lengths }) => new Float32Array(lengths.length));
    const best = indexes.map(({ lengths }) => new Float32Array(lengths.length));

    for (const [asked, weight] of query) {
      const exact = holders(asked);
      for (const [term, closeness] of TextIndex.relatives(indexes, asked)) {
        // A rare relative must not count for more than the word itself.
        const held = Math.max(exact, holders(term));
        const worth =
          weight * closeness * Math.log(1 + (texts - held + 0.5) / (held + 0.5)) * (saturation + 1);
        indexes.forEach(({ postings, lengths }, at) => {
          const [total, soFar] = [scores[at]!, best[at]!];
          for (const posting of postings.get(term) ?? []) {
            const slot = posting >> COUNT_BITS;
            const count = posting & MOST_COUNT;
            const score = Math.fround((worth * count) / (count + base + perTerm * lengths[slot]!));
            const gain = Math.max(0, score - soFar[slot]!);
            total[slot]! += gain + ECHO * (score - gain);
            soFar[slot]! += gain;
          }
        });
      }
      for (const soFar of best) soFar.fill(0);
    }
    return scores;
  }

  /** The terms that may stand for this one, and how closely. */
  private static relatives(indexes: readonly TextIndex[], asked: string): Map<string, number> {
    const relatives = new Map(synonymsOf(asked).map((term) => [term, SYNONYMY]));
    const family = familyOf(asked) ?? '';
    for (const term of indexes.flatMap(({ families }) => families.get(family) ?? [])) {
      const closeness = kinship(asked, term);
      if (closeness > (relatives.get(term) ?? 0)) relatives.set(term, closeness);
    }
    return relatives.set(asked, 1);
  }

  private introduce(term: string): number[] {
    const postings: number[] = [];
    this.postings.set(term, postings);
    const family = familyOf(term);
    if (family && !this.families.get(family)?.push(term)) this.families.set(family, [term]);
    return postings;
  }

  private retire(term: string): void {
    this.postings.delete(term);
    const family = familyOf(term) ?? '';
    const others = this.families.get(family)?.filter((other) => other !== term) ?? [];
    if (others.length > 0) this.families.set(family, others);
    else this.families.delete(family);
  }
}
