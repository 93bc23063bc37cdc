import { Bus } from '@charter/bus';
import { verbs, type Backtest } from '@charter/contracts';
import { Injectable, type OnModuleInit } from '@nestjs/common';
import { History, unitOf, type Setting } from './history.ts';
import { Progress, type Gauge } from './progress.ts';
import { Proposer } from './proposer.ts';
import { Backtester, type Reading } from './rules/backtest.ts';
import type { Basis } from './rules/rows.ts';
import { Tables } from './tables.ts';

/** Tests a match against everything that has an outcome, holding one page of it at a time. */
@Injectable()
export class Backtests implements OnModuleInit {
  constructor(
    private readonly bus: Bus,
    private readonly history: History,
    private readonly proposer: Proposer,
    private readonly progress: Progress,
    private readonly tables: Tables,
  ) {}

  onModuleInit(): void {
    this.bus.handle(verbs.backtest, ({ caller, input }) =>
      this.progress.watch(caller, input.watch, async (gauge) => {
        const { charter } = await this.proposer.standing();
        return this.run(
          { workspace: caller.workspace, charter, breathe: this.tables.pace() },
          input.match,
          'outcome',
          gauge,
        );
      }),
    );
  }

  async run(
    setting: Setting,
    match: string,
    basis: Basis = 'outcome',
    gauge: Gauge = { done: 0, actions: 0 },
  ): Promise<Backtest> {
    const tester = new Backtester(match);
    gauge.total = await this.history.count(setting.workspace, basis);
    for await (const rows of this.history.pages(setting.workspace, basis)) {
      const subjects = rows.map((row) => ({ ...row, reading: {} as Reading }));
      await this.history.visit(setting, subjects, {
        deed: ({ reading }, deed) => {
          gauge.actions++;
          tester.read(reading, deed);
        },
        erased: ({ reading }) => void (reading.erased = true),
      });
      for (const subject of subjects) tester.count(unitOf(subject), subject.reading);
      gauge.done += rows.length;
    }
    return tester.result();
  }
}
