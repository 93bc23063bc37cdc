import { queryOf, synonymsOf } from './terms.ts';

const WEIGHTS = { prefix: 0.5, synonym: 0.8, pair: 0.5 };
const PREFIX = 4;
const RARITY = 1.5;
const RIDGE = 1.5;
const STEPS = 6;

export type Features = ReadonlyMap<string, number>;

export interface Example {
  slot: number;
  features: Features;
  /** What it counts for. */
  worth: number;
}

/** A text's terms, with their beginnings, their synonyms and their pairs. */
export function featuresOf(text: string): Features {
  const features = new Map<string, number>();
  const add = (name: string, weight: number): unknown =>
    features.set(name, Math.hypot(features.get(name) ?? 0, weight));
  let previous: string | undefined;
  for (const [term, weight] of queryOf(text)) {
    const [synonym] = synonymsOf(term);
    add(term, weight);
    if (term.length >= PREFIX) add(`^${term.slice(0, PREFIX)}`, weight * WEIGHTS.prefix);
    if (synonym) add(`~${synonym}`, weight * WEIGHTS.synonym);
    if (previous) add(`${previous} ${term}`, weight * WEIGHTS.pair);
    previous = term;
  }
  return features;
}

function dot(one: Float64Array, other: Float64Array): number {
  return one.reduce((sum, value, at) => sum + value * other[at]!, 0);
}

/**
 * Ridge regression from a text to the slots of examples. Where BM25 counts every shared word, this counts those
 * that tell slots apart. It is solved for each query, so nothing is trained and the examples' order is immaterial.
 */
export class Regression {
  private readonly examples: readonly Example[];
  private readonly columns = new Map<string, { id: number; slots: number; last: number }>();
  private readonly slots: number;
  private readonly rows: { ids: number[]; values: number[] }[];

  /** The examples of one slot must be next to each other. */
  constructor(examples: readonly Example[], slots: number) {
    this.examples = examples;
    this.slots = slots;
    for (const { slot, features } of examples) {
      for (const name of features.keys()) {
        const column = this.columns.get(name);
        if (!column) this.columns.set(name, { id: this.columns.size, slots: 1, last: slot });
        else if (column.last !== slot) [column.slots, column.last] = [column.slots + 1, slot];
      }
    }
    this.rows = examples.map(({ features }) => this.rowOf(features));
  }

  /** For each slot. A score may be below 0. */
  score(text: string): Float64Array {
    const { ids, values } = this.rowOf(featuresOf(text));
    const query = new Float64Array(this.columns.size);
    ids.forEach((id, at) => (query[id] = values[at]!));
    const shares = this.solve(this.likenessTo(query));
    const scores = new Float64Array(this.slots);
    this.examples.forEach(({ slot, worth }, at) => (scores[slot]! += worth * shares[at]!));
    return scores;
  }

  /** For each slot: how many pairs its examples make, and the sum of their cosines. */
  likenessWithin(): { pairs: number; sum: number }[] {
    const within = Array.from({ length: this.slots }, () => ({ pairs: 0, sum: 0 }));
    const earlier = new Float64Array(this.columns.size);
    let first = 0;
    this.rows.forEach(({ ids, values }, row) => {
      const { slot } = this.examples[row]!;
      for (; this.examples[first]!.slot !== slot; first++)
        for (const id of this.rows[first]!.ids) earlier[id] = 0;
      within[slot]!.pairs += row - first;
      ids.forEach((id, at) => {
        within[slot]!.sum += values[at]! * earlier[id]!;
        earlier[id]! += values[at]!;
      });
    });
    return within;
  }

  /** Weighted by rarity among slots, and of unit length. */
  private rowOf(features: Features): { ids: number[]; values: number[] } {
    const [ids, values]: [number[], number[]] = [[], []];
    for (const [name, weight] of features) {
      const column = this.columns.get(name);
      if (!column) continue;
      ids.push(column.id);
      values.push(weight * Math.log(1 + this.slots / column.slots) ** RARITY);
    }
    const length = Math.hypot(...values);
    return { ids, values: values.map((value) => value / length) };
  }

  private likenessTo(vector: Float64Array): Float64Array {
    return new Float64Array(this.rows.length).map((_, row) => {
      const { ids, values } = this.rows[row]!;
      let sum = 0;
      for (let at = 0; at < ids.length; at++) sum += values[at]! * vector[ids[at]!]!;
      return sum;
    });
  }

  /** Conjugate gradients on (X·Xᵀ + RIDGE·I)·shares = likeness. */
  private solve(likeness: Float64Array): Float64Array {
    let shares = new Float64Array(likeness.length);
    let [residual, direction] = [likeness, likeness];
    let error = dot(residual, residual);
    for (let step = 0; step < STEPS && error > 1e-12; step++) {
      const mixture = new Float64Array(this.columns.size);
      this.rows.forEach(({ ids, values }, row) => {
        for (let at = 0; at < ids.length; at++) mixture[ids[at]!]! += values[at]! * direction[row]!;
      });
      const image = this.likenessTo(mixture).map((value, row) => value + RIDGE * direction[row]!);
      const stride = error / dot(direction, image);
      shares = shares.map((share, row) => share + stride * direction[row]!);
      residual = residual.map((value, row) => value - stride * image[row]!);
      const left = dot(residual, residual);
      direction = residual.map((value, row) => value + (left / error) * direction[row]!);
      error = left;
    }
    return shares;
  }
}
