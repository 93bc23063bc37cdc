/** Evidence that does not hold. Its message is a sentence for whoever is checking. */
export class Unsound extends Error {}

export function insist(condition: unknown, otherwise: string): asserts condition {
  if (!condition) throw new Unsound(otherwise);
}
