import type { Backtest } from '@charter/contracts';
import { Backtester } from './backtest.ts';
import { celOf, featuresOf, passes, wordsOf, type Feature, type Test, type Value } from './features.ts';
import { halves, type Breathe, type Run } from './runs.ts';
import { separation } from './statistics.ts';

/** Fewer failures than this in the searched half say nothing. */
const LEAST_CAUGHT = 3;
const THRESHOLDS = 32;
/** How many conditions of one test are tried with a second. */
const BEAM = 8;
/** The most that chance may explain of the held-out result. One condition is tested, so nothing multiplies it. */
const SIGNIFICANCE = 0.005;

export interface Discovery {
  match: string;
  words: string;
  /** The same for conditions that differ only in a threshold. */
  topic: string;
  /** Its score on the half of the runs that the search never saw. */
  heldOut: Backtest;
  confirmed: boolean;
}

interface Row {
  run: number;
  values: Map<string, Value>;
}

interface Candidate {
  action?: string;
  tests: Test[];
  /** The actions that could meet it. */
  among: Row[];
  score: number;
}

/** Looks for the condition that best separates the failures among some runs from the successes. */
class Searcher {
  private readonly failed: boolean[];
  private readonly failures: number;
  private readonly features = new Map<string, Feature>();
  /** By action. Every row is also under `undefined`. */
  private readonly rows = new Map<string | undefined, Row[]>([[undefined, []]]);
  private readonly runs: readonly Run[];
  private readonly breathe: Breathe | undefined;

  constructor(runs: readonly Run[], breathe?: Breathe) {
    this.runs = runs;
    this.breathe = breathe;
    this.failed = runs.map(({ ok }) => !ok);
    this.failures = this.failed.filter(Boolean).length;
  }

  async best(): Promise<Candidate | undefined> {
    await this.index();
    const byScore = (one: Candidate, other: Candidate): number => other.score - one.score;
    const simple: Candidate[] = [];
    for (const [action, among] of this.rows) {
      const whole = { action, tests: [], among, score: this.scoreOf(among, 0) };
      simple.push(...(action ? [whole] : []), ...(await this.refinements(whole)));
    }
    const all = simple.sort(byScore).slice(0, BEAM);
    for (const candidate of all.filter(({ tests }) => tests.length === 1))
      all.push(...(await this.refinements(candidate)));
    return all.sort(byScore).find(({ score }) => score > -Infinity);
  }

  private async index(): Promise<void> {
    for (const [run, { deeds }] of this.runs.entries()) {
      for (const deed of deeds) {
        const row = { run, values: new Map<string, Value>() };
        for (const [feature, value] of featuresOf(deed)) {
          if (!this.features.has(feature.cel)) this.features.set(feature.cel, feature);
          row.values.set(feature.cel, value);
        }
        if (!this.rows.get(deed.action)?.push(row)) this.rows.set(deed.action, [row]);
        this.rows.get(undefined)!.push(row);
      }
      await this.breathe?.();
    }
  }

  /** `rows` are in the order of their runs. Each test must earn its place, more so the more runs there are. */
  private scoreOf(rows: readonly Row[], tests: number): number {
    let [caught, stopped, last] = [0, 0, -1];
    for (const { run } of rows) {
      if (run === last) continue;
      if (this.failed[(last = run)]) caught++;
      else stopped++;
    }
    const gain = separation({
      failures: { total: this.failures, flagged: caught },
      successes: { total: this.runs.length - this.failures, flagged: stopped },
    });
    return caught < LEAST_CAUGHT || gain === 0 ? -Infinity : gain - tests * Math.log(this.runs.length);
  }

  /** For each feature, the best test to add. */
  private async refinements({ action, tests, among }: Candidate): Promise<Candidate[]> {
    const columns = new Map<string, Row[]>();
    for (const row of among) {
      for (const cel of row.values.keys()) if (!columns.get(cel)?.push(row)) columns.set(cel, [row]);
      await this.breathe?.();
    }
    const found: Candidate[] = [];
    for (const [cel, rows] of columns) {
      // A rule about all that an agent does is a pause, not a heuristic.
      if (rows.length < LEAST_CAUGHT || (cel === 'agent' && !action && tests.length === 0)) continue;
      let best: Candidate | undefined;
      for (const [test, passing] of testsOf(this.features.get(cel)!, rows)) {
        // Of equals, the rule that names its action is the narrower.
        const score = this.scoreOf(passing, tests.length + 1) - (action ? 0 : 1);
        if (score > (best?.score ?? -Infinity))
          best = { action, tests: [...tests, test], among: passing, score };
        await this.breathe?.();
      }
      if (best) found.push(best);
    }
    return found;
  }
}

/** Each test worth trying on a feature, with the rows that pass it. */
function* testsOf(feature: Feature, rows: Row[]): Generator<[Test, Row[]]> {
  const valueOf = ({ values }: Row): Value => values.get(feature.cel)!;
  for (const [value, passing] of Map.groupBy(rows, valueOf))
    if (passing.length >= LEAST_CAUGHT && typeof value !== 'number')
      yield [{ feature, operator: '==', value }, passing];

  const numbers = [...new Set(rows.map(valueOf))]
    .filter((value) => typeof value === 'number')
    .sort((a, b) => a - b);
  const step = Math.ceil(numbers.length / THRESHOLDS / (rows.length < 1_000 ? 4 : 1));
  for (let at = step; at < numbers.length; at += step) {
    const [below, above] = [numbers[at - 1]!, numbers[at]!];
    const tests: Test[] = [
      { feature, operator: '>=', value: roundest(below, above) },
      { feature, operator: '<=', value: -roundest(-above, -below) || 0 },
    ];
    for (const test of tests) yield [test, rows.filter((row) => passes(test, valueOf(row)))];
  }
}

/** The number with the fewest digits that is over `low` and at most `high`, near their middle if there is a choice. */
function roundest(low: number, high: number): number {
  for (
    let unit = 10 ** Math.ceil(Math.log10(Math.max(Math.abs(low), Math.abs(high))));
    unit > 1e-9;
    unit /= 10
  ) {
    const inside = [(low + high) / 2, high]
      .map((near) => Number((Math.round(near / unit) * unit).toPrecision(15)))
      .find((number) => number > low && number <= high);
    if (inside !== undefined) return inside || 0;
  }
  return high;
}

/** Searches half of the runs, which are in the order of time, and scores the one best condition on the other half. */
export async function search(runs: readonly Run[], breathe?: Breathe): Promise<Discovery | undefined> {
  const { found, heldOut } = halves(runs);
  const best = await new Searcher(found, breathe).best();
  if (!best) return undefined;
  const { action, tests } = best;
  const match = celOf(action, tests);
  const score = await new Backtester(match).over(heldOut, breathe);
  const shape = tests.map(({ feature, operator, value }) =>
    [feature.cel, operator, operator === '==' && value].join(),
  );
  return {
    match,
    words: wordsOf(action, tests),
    topic: JSON.stringify([action, shape.sort()]),
    heldOut: score,
    confirmed: score.p <= SIGNIFICANCE,
  };
}
