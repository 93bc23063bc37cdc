/** Counts what a run exercised, under headings, so that a run which tested nothing shows. */
export class Tally {
  private readonly counts = new Map<string, Record<string, number>>();

  add(heading: string, what: string, amount = 1): void {
    const row = this.counts.get(heading) ?? {};
    row[what] = (row[what] ?? 0) + amount;
    this.counts.set(heading, row);
  }

  toJSON(): Record<string, Record<string, number>> {
    return Object.fromEntries(this.counts);
  }

  toString(): string {
    const lines = [...this.counts].flatMap(([heading, row]) => [
      heading,
      ...Object.keys(row)
        .sort()
        .map((what) => `${row[what]!.toLocaleString('en').padStart(12)}  ${what}`),
    ]);
    return lines.join('\n');
  }
}
