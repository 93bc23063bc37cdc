import {
  checkHeuristic,
  compileMatch,
  inScope,
  matchContext,
  type Heuristic,
  type Scope,
} from '@charter/constitution';
import type { Backtest } from '@charter/contracts';
import type { Condition } from '@charter/permissions';
import { isImported, type Breathe, type Deed, type Run, type Unit } from './runs.ts';
import { evidenceOf, fisher, rounded, wilson } from './statistics.ts';

const EXAMPLES = 5;
const UNGUARDED =
  'Actions that the match cannot be evaluated on were not counted. As a heuristic, it must first name its action or test with has().';

/** What is known of one unit while its actions go by. */
export interface Reading {
  flagged?: Deed;
  doubt?: true;
  erased?: true;
}

type Tally = Omit<Backtest['failures'], 'interval'>;

/** Counts what a match would have flagged. It holds totals and a few examples, however much it is shown. */
export class Backtester {
  private readonly match: string;
  private readonly scope: Scope;
  private readonly condition: Condition;
  /** Policy takes doubt for a match. It never meets an expression that `check` refuses, so neither does the count. */
  private readonly doubtFlags: boolean;
  private readonly failures: Tally = { total: 0, flagged: 0, examples: [] };
  private readonly successes: Tally = { total: 0, flagged: 0, examples: [] };
  private readonly others = { imported: 0, doubtful: 0, erased: 0 };

  /** Throws a `Problem` for a malformed match. */
  constructor(match = 'false', scope: Scope = {}) {
    this.scope = scope;
    this.match = match;
    this.condition = compileMatch(match);
    this.doubtFlags = checkHeuristic({ match, scope } as Heuristic).length === 0;
  }

  read(reading: Reading, deed: Deed): void {
    const { workspace, agent, action, domain } = deed;
    if (
      reading.flagged ||
      !inScope(this.scope, { workspace, agent, action, domains: domain ? [domain] : [] })
    )
      return;
    const holds = this.condition(matchContext(deed));
    if (holds === undefined) reading.doubt = true;
    if (holds ?? this.doubtFlags) reading.flagged = { ...deed, args: {} };
  }

  count({ about, ok }: Pick<Unit, 'about' | 'ok'>, { flagged, doubt, erased }: Reading): void {
    if (erased) return void this.others.erased++;
    const side = ok ? this.successes : this.failures;
    side.total++;
    if (doubt) this.others.doubtful++;
    if (isImported({ about })) this.others.imported++;
    if (flagged && side.flagged++ < EXAMPLES)
      side.examples.push({ about, action: flagged.action, id: flagged.id });
  }

  flags(run: Pick<Run, 'deeds'>): boolean {
    return this.readingOf(run).flagged !== undefined;
  }

  async over(runs: readonly Run[], breathe?: Breathe): Promise<Backtest> {
    for (const run of runs) {
      this.count(run, this.readingOf(run));
      await breathe?.();
    }
    return this.result();
  }

  result(): Backtest {
    const { match, failures, successes, others } = this;
    const p = fisher({ failures, successes });
    const shown = ({ total, flagged, examples }: Tally): Backtest['failures'] => ({
      total,
      flagged,
      interval: rounded(wilson(flagged, total)),
      examples,
    });
    return {
      match,
      failures: shown(failures),
      successes: shown(successes),
      p: Number(p.toPrecision(2)),
      evidence: evidenceOf({ failures, successes }, p),
      ...others,
      note: others.doubtful > 0 && !this.doubtFlags ? UNGUARDED : undefined,
    };
  }

  private readingOf({ deeds }: Pick<Run, 'deeds'>): Reading {
    const reading: Reading = {};
    for (const deed of deeds) this.read(reading, deed);
    return reading;
  }
}

export function describeBacktest({ failures, successes, evidence }: Backtest): string {
  const counts = `catches ${failures.flagged} of ${failures.total} failures, stops ${successes.flagged} of ${successes.total} successes`;
  return `${counts}; ${evidence === 'none' ? 'no' : evidence} evidence`;
}
