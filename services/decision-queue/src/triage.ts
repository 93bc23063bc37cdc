import { Bus } from '@charter/bus';
import { momentOf, verbs, type OutputOf, type RequestOf } from '@charter/contracts';
import { ReadModels } from '@charter/read-models';
import { Injectable, type OnModuleInit } from '@nestjs/common';
import { Keeper } from './keeper.ts';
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
    const { action, challenge, turnout } = this.models.prisma;
    const [states, challenges, turnouts, missed] = await Promise.all([
      action.groupBy({
        by: ['state'],
        where: { ...where, shadow: null },
        _count: { _all: true, approval: true },
      }),
      challenge.groupBy({ by: ['grounds', 'route', 'approved', 'ok'], where, _count: true }),
      turnout.groupBy({ by: ['route', 'ok'], where, _count: true }),
      this.misses(where),
    ]);
    const totals = { asked: 0, unasked: 0, denied: 0 };
    for (const { state, _count } of states) {
      totals.asked += _count.approval;
      totals[state === 'denied' ? 'denied' : 'unasked'] += _count._all - _count.approval;
    }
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
