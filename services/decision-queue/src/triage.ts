import { Bus } from '@charter/bus';
import { momentOf, verbs, type OutputOf, type RequestOf } from '@charter/contracts';
import { ReadModels } from '@charter/read-models';
import { Injectable, type OnModuleInit } from '@nestjs/common';
import { Keeper } from './keeper.ts';
import { DAY } from './rules/days.ts';
import { iso } from './rules/paging.ts';
import { countGrounds, countRoutes } from './rules/triage.ts';

const LISTED_MISSES = 100;

type Report = OutputOf<typeof verbs.triage>;

interface Window {
  workspace: string;
  at: { gte: number };
}

/** Sets where triage sent each action against how things turned out. */
@Injectable()
export class Triage implements OnModuleInit {
  constructor(
    private readonly bus: Bus,
    private readonly models: ReadModels,
    private readonly keeper: Keeper,
  ) {}

  onModuleInit(): void {
    this.bus.handle(verbs.triage, (request) => this.report(request));
  }

  private async report({ caller, input }: RequestOf<typeof verbs.triage>): Promise<Report> {
    await this.keeper.current();
    const since = momentOf(input.since, Date.now());
    const where = { workspace: caller.workspace, at: { gte: since } };
    const { challenge, turnout } = this.models.prisma;
    const [totals, challenges, turnouts, missed] = await Promise.all([
      this.totals(caller.workspace, since),
      challenge.groupBy({ by: ['grounds', 'route', 'approved', 'ok'], where, _count: true }),
      turnout.groupBy({ by: ['route', 'ok'], where, _count: true }),
      this.misses(where),
    ]);
    const routes = Object.entries(countRoutes(totals, challenges)).map(([route, actions]) => {
      const having = (ok: boolean): number =>
        turnouts.find((one) => one.route === route && one.ok === ok)?._count ?? 0;
      return {
        route: route as Report['routes'][number]['route'],
        actions,
        ok: having(true),
        failed: having(false),
      };
    });
    return { since: iso(since), routes, grounds: countGrounds(challenges), missed };
  }

  /** Whole days come from their totals, so only the actions of the first, partial day are counted one by one. */
  private async totals(workspace: string, since: number): Promise<Parameters<typeof countRoutes>[0]> {
    const { action, day } = this.models.prisma;
    const firstWhole = Math.ceil(since / DAY);
    const [{ _sum: days }, states] = await Promise.all([
      day.aggregate({
        where: { workspace, day: { gte: firstWhole } },
        _sum: { actions: true, asked: true, denied: true },
      }),
      action.groupBy({
        by: ['state'],
        where: { workspace, at: { gte: since, lt: firstWhole * DAY }, shadow: null },
        _count: { _all: true, approval: true },
      }),
    ]);
    const [asked, denied] = [days.asked ?? 0, days.denied ?? 0];
    const totals = { asked, denied, unasked: (days.actions ?? 0) - asked - denied };
    for (const { state, _count } of states) {
      totals.asked += _count.approval;
      totals[state === 'denied' ? 'denied' : 'unasked'] += _count._all - _count.approval;
    }
    return totals;
  }

  /** A session or work item that failed is a miss if none of its actions reached a person. */
  private async misses(where: Window): Promise<Report['missed']> {
    const { action, turnout } = this.models.prisma;
    const failed = await turnout.findMany({
      where: { ...where, ok: false, route: { in: ['fast', 'cleared', 'session'] } },
      orderBy: { at: 'desc' },
      take: LISTED_MISSES,
    });
    const sessions = failed.filter(({ route }) => route === 'session').map(({ session }) => session);
    const asked = await action.groupBy({
      by: ['session'],
      where: { session: { in: sessions }, approval: { not: null } },
    });
    return failed
      .filter(({ route, session }) => route !== 'session' || !asked.some((one) => one.session === session))
      .map(({ id, at, route, agent, action }) => ({
        id,
        at: iso(at),
        route,
        agent,
        action: action ?? undefined,
      }));
  }
}
