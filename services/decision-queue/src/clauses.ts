import { Bus } from '@charter/bus';
import type { Heuristic } from '@charter/constitution';
import { Problem, verbs, type OutputOf, type RequestOf } from '@charter/contracts';
import { ReadModels } from '@charter/read-models';
import { Injectable, type OnModuleInit } from '@nestjs/common';
import { Keeper } from './keeper.ts';
import { clausesIn, CURRENT, folderOf, hitId, type Standing } from './rules/clauses.ts';
import { iso, newestFirst, pageOf } from './rules/paging.ts';

type Listing = RequestOf<typeof verbs.values>;
type Listed = Pick<Standing, 'id' | 'text' | 'source' | 'origin'>;

function listed({ id, text, source, origin }: Standing): Listed {
  return { id, text, source, origin };
}

function slice<Item>(
  all: Item[],
  { input: { limit, cursor = '0' } }: Listing,
): { items: Item[]; next?: string } {
  if (!/^\d+$/.test(cursor)) throw new Problem('invalid', 'The cursor is not the `next` of an earlier page.');
  const end = Number(cursor) + limit;
  return { items: all.slice(end - limit, end), next: end < all.length ? String(end) : undefined };
}

/** Lists the constitution as one workspace sees it. */
@Injectable()
export class Clauses implements OnModuleInit {
  constructor(
    private readonly bus: Bus,
    private readonly models: ReadModels,
    private readonly keeper: Keeper,
  ) {}

  onModuleInit(): void {
    this.bus.handle(verbs.values, async (request) => {
      const all = await this.current(request, 'value:');
      const ranked = [...Map.groupBy(all, (each) => folderOf(each, 'domains'))].flatMap(([domain, some]) =>
        some.map((each, index) => ({ ...listed(each), rank: index + 1, domain })),
      );
      return slice(ranked, request);
    });
    this.bus.handle(verbs.axioms, async (request) => {
      const all = await this.current(request, 'axiom:');
      return slice(
        all.map((each) => ({ ...listed(each), agent: folderOf(each, 'agents')! })),
        request,
      );
    });
    this.bus.handle(verbs.heuristics, (request) => this.heuristics(request));
    this.bus.handle(verbs.history, (request) => this.history(request));
  }

  private async current({ caller }: Pick<Listing, 'caller'>, prefix: string): Promise<Standing[]> {
    await this.keeper.current();
    return clausesIn(await this.models.get('Edition', CURRENT)).filter(
      ({ id, workspaces }) => id.startsWith(prefix) && (workspaces?.includes(caller.workspace) ?? true),
    );
  }

  private async heuristics(request: Listing): Promise<OutputOf<typeof verbs.heuristics>> {
    const { workspace } = request.caller;
    const { items, next } = slice(await this.current(request, 'heuristic:'), request);
    const withHits = (items as (Standing & Heuristic)[]).map(async (heuristic) => {
      const { id, priority, scope, match, effect, provenance } = heuristic;
      const hit = await this.models.get('Hit', hitId(workspace, id));
      const counts = {
        hits: hit?.hits ?? 0,
        doubts: hit?.doubts ?? 0,
        lastHit: hit && { action: hit.action, at: iso(hit.at) },
      };
      return { ...listed(heuristic), priority, scope, match, effect, provenance, ...counts };
    });
    return { items: await Promise.all(withHits), next };
  }

  private async history({
    caller,
    input,
  }: RequestOf<typeof verbs.history>): Promise<OutputOf<typeof verbs.history>> {
    await this.keeper.current();
    const { clauseChange } = this.models.prisma;
    const visible = { OR: [{ workspaces: null }, { workspaces: { contains: ` ${caller.workspace} ` } }] };
    let thread: string | undefined;
    if (input.id !== undefined) {
      const ids = ['', 'value:', 'heuristic:', 'axiom:'].map((kind) => kind + input.id!.toLowerCase());
      const latest = await clauseChange.findFirst({
        where: { ...visible, clause: { in: ids } },
        orderBy: { id: 'desc' },
      });
      if (!latest) throw new Problem('not-found', `No value, heuristic or axiom has had the id ${input.id}.`);
      thread = latest.thread;
    }
    const { rows, next } = pageOf(
      await clauseChange.findMany(newestFirst({ ...visible, thread }, input)),
      input.limit,
    );
    return {
      items: rows.map(
        ({ details }) => JSON.parse(details) as OutputOf<typeof verbs.history>['items'][number],
      ),
      next,
    };
  }
}
