import { Bus } from '@charter/bus';
import { verbs } from '@charter/contracts';
import { ReadModels } from '@charter/read-models';
import { Injectable, type OnModuleInit } from '@nestjs/common';
import { Keeper } from './keeper.ts';
import { countsOf, DAY } from './rules/days.ts';
import { iso } from './rules/paging.ts';

/** Answers from daily totals, so it reads one row for each agent and day, however many actions there were. */
@Injectable()
export class Statistics implements OnModuleInit {
  constructor(
    private readonly bus: Bus,
    private readonly models: ReadModels,
    private readonly keeper: Keeper,
  ) {}

  onModuleInit(): void {
    this.bus.handle(verbs.statistics, async ({ caller: { workspace }, input: { days, agent } }) => {
      await this.keeper.current();
      const first = Math.floor(Date.now() / DAY) - days + 1;
      const rows = await this.models.prisma.day.findMany({
        where: { workspace, agent, day: { gte: first } },
      });
      const byDay = Map.groupBy(rows, ({ day }) => day - first);
      const items = Array.from({ length: days }, (_, index) => ({
        day: iso((first + index) * DAY).slice(0, 10),
        ...countsOf(byDay.get(index) ?? []),
      }));
      return { items, total: countsOf(rows) };
    });
  }
}
