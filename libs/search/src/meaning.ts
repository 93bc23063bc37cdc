/** An embedding at a quarter of its size. `scale` brings it to unit length. */
export interface Vector {
  values: Int8Array;
  scale: number;
}

/** One standard deviation of likeness in meaning is worth this share of the best match in words. */
const WORTH = 0.4;
/** Nearness below this many standard deviations only reorders what matched in words. */
const NEAR = 0.5;
const NEAR_ALONE = 0.5;

export function vectorOf(embedding: readonly number[]): Vector {
  const largest = embedding.reduce((most, value) => Math.max(most, Math.abs(value)), 0) || 1;
  const values = Int8Array.from(embedding, (value) => Math.round((value / largest) * 127));
  return { values, scale: 1 / (Math.hypot(...values) || 1) };
}

function cosine(one: Vector, other: Vector): number {
  let sum = 0;
  for (let at = 0; at < one.values.length; at++) sum += one.values[at]! * other.values[at]!;
  return sum * one.scale * other.scale;
}

/**
 * Adds nearness in meaning to scores for words, in place. `vectors` lines up with `scores`, and may have gaps.
 * Models differ in the range of their cosines, so each counts by how far it stands above the mean.
 */
export function blend(
  scores: readonly Float32Array[],
  vectors: readonly (readonly (Vector | undefined)[])[],
  query: Vector,
): void {
  let [count, sum, squares, best] = [0, 0, 0, 0];
  const cosines = scores.map((some, at) =>
    some.map((score, slot) => {
      best = Math.max(best, score);
      const vector = vectors[at]?.[slot];
      if (vector?.values.length !== query.values.length) return NaN;
      const value = Math.fround(cosine(vector, query));
      count++;
      sum += value;
      squares += value * value;
      return value;
    }),
  );
  const mean = sum / count;
  const deviation = Math.sqrt(squares / count - mean * mean);
  // A lone text has nothing to stand above.
  const standing = (value: number): number =>
    deviation > 1e-3 ? (value - mean) / deviation : Number(value >= NEAR_ALONE);
  scores.forEach((some, at) =>
    cosines[at]!.forEach((value, slot) => {
      const above = standing(value);
      if (above > (some[slot]! > 0 ? 0 : NEAR)) some[slot]! += WORTH * above * (best || 1);
    }),
  );
}
