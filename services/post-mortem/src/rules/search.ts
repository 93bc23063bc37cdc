import type { Backtest } from '@charter/contracts';
import { Backtester } from './backtest.ts';
import { celOf, featuresOf, passes, wordsOf, type Feature, type Test } from './features.ts';
import { halves, type Breathe, type Run } from './runs.ts';
import { bestSplit, scoreOf, type Cell, type Scorer } from './splits.ts';
import { separation } from './statistics.ts';

/** Fewer failures than this in the searched half say nothing. */
const LEAST_CAUGHT = 3;
/** How many conditions of one test are tried with a second. */
const BEAM = 4;
/** The most that chance may explain of the held-out result. One condition is tested, so nothing multiplies it. */
const SIGNIFICANCE = 0.005;

export interface Discovery {
  action?: string;
  match: string;
  words: string;
  /** The same for conditions that differ only in a threshold. */
  topic: string;
  /** Its score on the half of the runs that the search never saw. */
  heldOut: Backtest;
  confirmed: boolean;
}

/** One action, with a cell for each of its features. */
interface Row {
  run: number;
  cells: (Cell & { feature: Feature })[];
}

interface Candidate {
  action?: string;
  tests: Test[];
  score: number;
}

/** Looks for the condition that best separates the failures among some runs from the successes. */
class Searcher {
  private readonly failed: boolean[];
  /** By action. Every row is also under `undefined`. */
  private readonly rows = new Map<string | undefined, Row[]>();
  private readonly runs: readonly Run[];
  private readonly breathe: Breathe | undefined;

  constructor(runs: readonly Run[], breathe?: Breathe) {
    this.runs = runs;
    this.breathe = breathe;
    this.failed = runs.map(({ ok }) => !ok);
  }

  async best(): Promise<Candidate | undefined> {
    await this.index();
    const byScore = (one: Candidate, other: Candidate): number => other.score - one.score;
    const simple: Candidate[] = [];
    for (const [action, rows] of this.rows) {
      const whole = { action, tests: [], score: scoreOf(rows, this.failed, this.scorer(0)) };
      simple.push(...(action ? [whole] : []), ...(await this.refinements(whole)));
    }
    const all = simple.sort(byScore).slice(0, BEAM);
    for (const candidate of all.filter(({ tests }) => tests.length === 1))
      all.push(...(await this.refinements(candidate)));
    return all.sort(byScore).find(({ score }) => score > -Infinity);
  }

  private async index(): Promise<void> {
    const features = new Map<string, Feature>();
    for (const [run, { deeds }] of this.runs.entries()) {
      for (const deed of deeds) {
        const cells = featuresOf(deed).map(([found, value]) => {
          if (!features.has(found.cel)) features.set(found.cel, found);
          return { run, value, feature: features.get(found.cel)! };
        });
        const row = { run, cells };
        for (const key of [deed.action, undefined])
          if (!this.rows.get(key)?.push(row)) this.rows.set(key, [row]);
      }
      await this.breathe?.();
    }
  }

  /** Each test must earn its place, more so the more runs there are. */
  private scorer(tests: number): Scorer {
    const failures = this.failed.filter(Boolean).length;
    const successes = this.failed.length - failures;
    const penalty = tests * Math.log(this.failed.length);
    return (caught, stopped) => {
      if (caught < LEAST_CAUGHT) return -Infinity;
      const gain = separation({
        failures: { total: failures, flagged: caught },
        successes: { total: successes, flagged: stopped },
      });
      return gain > 0 ? gain - penalty : -Infinity;
    };
  }

  /** For each feature, the best test to add. */
  private async refinements({ action, tests }: Candidate): Promise<Candidate[]> {
    const columns = new Map<Feature, Cell[]>();
    for (const [index, { cells }] of this.rows.get(action)!.entries()) {
      if (index % 100 === 0) await this.breathe?.();
      if (
        !tests.every((test) =>
          cells.some(({ feature, value }) => feature === test.feature && passes(test, value)),
        )
      )
        continue;
      for (const cell of cells) if (!columns.get(cell.feature)?.push(cell)) columns.set(cell.feature, [cell]);
    }
    const scorer = this.scorer(tests.length + 1);
    const found: Candidate[] = [];
    for (const [feature, cells] of columns) {
      // A rule about all that an agent does is a pause, not a heuristic.
      if (cells.length < LEAST_CAUGHT || (feature.cel === 'agent' && !action && tests.length === 0)) continue;
      const { score, ...test } = bestSplit(cells, this.failed, scorer);
      // Of equals, the rule that names its action is the narrower.
      if (score > -Infinity)
        found.push({ action, tests: [...tests, { feature, ...test }], score: score - (action ? 0 : 1) });
      await this.breathe?.();
    }
    return found;
  }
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
    action,
    match,
    words: wordsOf(action, tests),
    topic: JSON.stringify([action, shape.sort()]),
    heldOut: score,
    confirmed: score.p <= SIGNIFICANCE,
  };
}
