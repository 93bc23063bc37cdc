import type { Heuristic } from '@charter/constitution';
import { ORG, type Backtest, type ProposeRequest } from '@charter/contracts';
import { ReadModels } from '@charter/read-models';
import { Injectable } from '@nestjs/common';
import { History } from './history.ts';
import type { Standing } from './proposer.ts';
import { Backtester, describeBacktest } from './rules/backtest.ts';
import { failsToPredict, overlapsIn, retirement, type Pruning } from './rules/garden.ts';
import type { Run } from './rules/runs.ts';
import { Tables } from './tables.ts';

const DAY = 86_400_000;

/** The one workspace that a heuristic applies in, or `ORG`. */
function homeOf({ charter }: Standing, { scope }: Heuristic): string {
  const [only, another] = scope.workspaces ?? Object.keys(charter.workspaces);
  return another === undefined && only ? only : ORG;
}

/** The heuristics that no open proposal or running experiment is about. */
export function unattended({ charter, waiting, experiments }: Standing): Heuristic[] {
  const busy = new Set([
    ...waiting.flatMap(({ edits }) => edits.flatMap((edit) => ('id' in edit ? edit.id : []))),
    ...experiments.filter(({ ended }) => !ended).map(({ heuristic }) => heuristic),
  ]);
  return charter.constitution.heuristics.filter(({ id }) => !busy.has(id));
}

/** Finds the heuristics that repeat or contradict another, that no longer fire, or that no longer predict. */
@Injectable()
export class Gardener {
  constructor(
    private readonly history: History,
    private readonly tables: Tables,
    private readonly models: ReadModels,
  ) {}

  async round(standing: Standing): Promise<ProposeRequest[]> {
    const heuristics = unattended(standing);
    const prunings = overlapsIn(heuristics);
    const overlapping = new Set(prunings.flatMap((pruning) => pruning.heuristics));
    const scores = await this.score(
      standing,
      heuristics.filter(({ match }) => match !== undefined),
    );
    for (const [heuristic, { ran, tried }] of scores) {
      if (overlapping.has(heuristic)) continue;
      const pruning = failsToPredict(ran, tried)
        ? retirement(heuristic, 'unpredictive', `which no longer predicts failure (${describeBacktest(ran)})`)
        : await this.ifIdle(heuristic, standing.charter.learning.idle);
      if (pruning) prunings.push(pruning);
    }
    return prunings.map(({ reason, summary, heuristics: [going, staying], edits }) => {
      const workspace = homeOf(standing, going!);
      const backtest = scores.get(going!)?.tried;
      const details = {
        reason,
        heuristic: going!.text,
        match: going!.match,
        provenance: going!.provenance,
        keeps: staying?.text,
        backtest: backtest && (workspace === ORG ? withoutExamples(backtest) : backtest),
      };
      const topic = `gardener ${reason} ${JSON.stringify(edits.map((edit) => 'was' in edit && [edit.id, edit.was]))}`;
      return { kind: 'charter', workspace, summary, topic, causes: [going!.id], change: { edits }, details };
    });
  }

  /** Over the recent runs of every workspace: on the actions that really ran, and on all that were tried. */
  private async score(
    { charter }: Standing,
    heuristics: Heuristic[],
  ): Promise<Map<Heuristic, Record<'ran' | 'tried', Backtest>>> {
    await this.tables.current();
    const breathe = this.tables.pace();
    const testers = heuristics.map((heuristic) => ({
      heuristic,
      ran: new Backtester(heuristic.match, heuristic.scope),
      tried: new Backtester(heuristic.match, heuristic.scope),
    }));
    for (const workspace of heuristics.length > 0 ? Object.keys(charter.workspaces) : []) {
      const recent = await this.history.recent({ workspace, charter, breathe }, 'outcome');
      const runs = recent.map((run): Run => ({ ...run, deeds: run.deeds.filter(({ stopped }) => !stopped) }));
      for (const { heuristic, ran, tried } of testers) {
        if (!(heuristic.scope.workspaces ?? [workspace]).includes(workspace)) continue;
        await ran.over(runs, breathe);
        await tried.over(recent, breathe);
      }
    }
    return new Map(
      testers.map(({ heuristic, ran, tried }) => [heuristic, { ran: ran.result(), tried: tried.result() }]),
    );
  }

  private async ifIdle(heuristic: Heuristic, idle: number): Promise<Pruning | undefined> {
    const row = await this.models.get('Tended', heuristic.id);
    const last = row?.firedAt ?? row?.since ?? Infinity;
    if (Date.now() - last < idle) return undefined;
    const days = Math.floor((Date.now() - last) / DAY);
    return retirement(
      heuristic,
      'idle',
      `which has not fired since ${new Date(last).toISOString().slice(0, 10)} (${days} days)`,
    );
  }
}

/** Every workspace sees a proposal of the organisation's, so it names no record of any. */
function withoutExamples(backtest: Backtest): Backtest {
  const { failures, successes } = backtest;
  return { ...backtest, failures: { ...failures, examples: [] }, successes: { ...successes, examples: [] } };
}
