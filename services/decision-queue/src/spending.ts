import { Bus } from '@charter/bus';
import { toDollars, verbs, type OutputOf, type RequestOf } from '@charter/contracts';
import { ReadModels } from '@charter/read-models';
import { Injectable, type OnModuleInit } from '@nestjs/common';
import { Keeper } from './keeper.ts';
import { ALL_TIME } from './rules/usage.ts';

/** Answers what was spent, from running totals. */
@Injectable()
export class Spending implements OnModuleInit {
  constructor(
    private readonly bus: Bus,
    private readonly models: ReadModels,
    private readonly keeper: Keeper,
  ) {}

  onModuleInit(): void {
    this.bus.handle(verbs.usage, (request) => this.usage(request));
  }

  private async usage({
    caller,
    input,
  }: RequestOf<typeof verbs.usage>): Promise<OutputOf<typeof verbs.usage>> {
    await this.keeper.current();
    const { by: level, month: period = ALL_TIME, limit, cursor = '' } = input;
    const { usage } = this.models.prisma;
    const workspace =
      level !== 'workspace' ? caller.workspace : caller.administers ? undefined : { in: caller.workspaces };
    const [totals, rows] = await Promise.all([
      usage.findMany({ where: { period, level: 'workspace' } }),
      usage.findMany({
        where: { period, level, workspace, id: { gt: cursor } },
        orderBy: { id: 'asc' },
        take: limit + 1,
      }),
    ]);
    const seesAll =
      caller.administers || totals.every((total) => caller.workspaces.includes(total.workspace));
    return {
      items: rows.slice(0, limit).map((row) => ({
        workspace: row.workspace,
        agent: row.agent ?? undefined,
        session: row.session ?? undefined,
        spent: toDollars(row.spent),
      })),
      next: rows.length > limit ? rows[limit - 1]?.id : undefined,
      spent: {
        workspace: toDollars(totals.find((total) => total.workspace === caller.workspace)?.spent ?? 0),
        organisation: seesAll ? toDollars(totals.reduce((sum, { spent }) => sum + spent, 0)) : undefined,
      },
    };
  }
}
