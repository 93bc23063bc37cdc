/** Millionths of a dollar. Sums of whole numbers are exact; sums of dollars are not. */
export type Micros = number;

export function toMicros(dollars: number): Micros {
  return Math.round(dollars * 1e6);
}

export function toDollars(micros: Micros): number {
  return micros / 1e6;
}
