import { Bus } from '@charter/bus';
import type { Charter } from '@charter/charter';
import { derivedFrom, momentOf, verbs, type OutputOf, type ProposeRequest } from '@charter/contracts';
import { ReadModels } from '@charter/read-models';
import { Injectable, type OnModuleInit } from '@nestjs/common';
import { Proposer, type Standing } from './proposer.ts';
import { critiqueOf, patternOf, remediesFor, type Objections } from './rules/genuineness.ts';
import { Tables } from './tables.ts';

const WINDOW = 30 * 86_400_000;
const EXAMPLES = 5;

/** Measures whether the critic's objections find anything. */
@Injectable()
export class Auditor implements OnModuleInit {
  constructor(
    private readonly bus: Bus,
    private readonly proposer: Proposer,
    private readonly tables: Tables,
    private readonly models: ReadModels,
  ) {}

  onModuleInit(): void {
    this.bus.handle(verbs.genuineness, async ({ caller, input }) =>
      this.measure(
        (await this.proposer.standing()).charter,
        caller.workspace,
        momentOf(input.since, Date.now()),
      ),
    );
  }

  /** Reports on the models now in use, once for each way of setting them up. */
  async round({ charter }: Standing, workspace: string): Promise<ProposeRequest[]> {
    const { planner, critic } = charter.models;
    const { items, threshold } = await this.measure(charter, workspace, Date.now() - WINDOW);
    const critique = items.find((one) => one.critic === critic?.model && one.planner === planner?.model);
    if (critique?.verdict !== 'performative') return [];
    const examples = await this.models.prisma.debate.findMany({
      where: { workspace, concluded: true, critic: critique.critic, planner: critique.planner, genuine: 0 },
      orderBy: { at: 'desc' },
      take: EXAMPLES,
    });
    const pattern = patternOf(critique);
    return [
      {
        ...({ kind: 'advice', workspace, change: {} } as const),
        summary: `Recalibrate the critic (${critique.critic}), which ${pattern}: its genuineness is below ${threshold}`,
        topic: `auditor ${derivedFrom(16, planner, critic, charter.constitution.personas.critic)}`,
        causes: examples.map(({ id }) => id),
        details: {
          pattern,
          genuineness: critique,
          remedies: remediesFor(charter.models),
          examples: examples.map(({ id }) => id),
        },
      },
    ];
  }

  private async measure(
    charter: Charter,
    workspace: string,
    since: number,
  ): Promise<OutputOf<typeof verbs.genuineness>> {
    await this.tables.current();
    const threshold = charter.learning.genuineness;
    const groups = await this.models.prisma.debate.groupBy({
      by: ['critic', 'planner'],
      where: { workspace, at: { gte: since }, concluded: true, critic: { not: null } },
      orderBy: [{ critic: 'asc' }, { planner: 'asc' }],
      _count: true,
      _sum: { genuine: true, answered: true, overruled: true },
    });
    const items = groups.map(({ critic, planner, _count: deliberations, _sum: sums }) => {
      const counts = {
        deliberations,
        genuine: sums.genuine ?? 0,
        answered: sums.answered ?? 0,
        overruled: sums.overruled ?? 0,
      };
      return { critic: critic ?? '', planner: planner ?? '', ...critiqueOf(counts, threshold) };
    });
    const sum = (name: keyof Objections): number => items.reduce((total, item) => total + item[name], 0);
    const all = {
      deliberations: sum('deliberations'),
      genuine: sum('genuine'),
      answered: sum('answered'),
      overruled: sum('overruled'),
    };
    return { ...critiqueOf(all, threshold), threshold, items };
  }
}
