import { Bus } from '@charter/bus';
import type { Charter, Model } from '@charter/charter';
import {
  CONTROL_STREAM,
  policy,
  Problem,
  rebuildIn,
  remembering,
  verbs,
  type Caller,
  type MemoryView,
  type OutputOf,
  type RequestOf,
} from '@charter/contracts';
import { Journal } from '@charter/event-log';
import { Embedder, Models } from '@charter/models';
import { Injectable, type OnModuleInit } from '@nestjs/common';
import { Access } from './access.ts';
import { Aftermath } from './aftermath.ts';
import { Directory } from './directory.ts';
import { Recalls } from './recalls.ts';
import type { Memory } from './rules/memory.ts';
import { rank } from './rules/ranking.ts';
import { Shelves } from './shelves.ts';

const OFFERS = 5;
/** Nobody asked for an offer, so one that is far behind the best is left out. */
const WORTH_OFFERING = 0.25;

type Search = RequestOf<typeof verbs.recall>['input'];

function placeOf({ storedAt, id }: Memory): string {
  return `${storedAt}.${id}`;
}

/** The verbs that read memories. */
@Injectable()
export class Reading implements OnModuleInit {
  private readonly embedder: Embedder;
  private configured: { charter: number; model: Model | undefined } | undefined;

  constructor(
    private readonly bus: Bus,
    private readonly journal: Journal,
    private readonly access: Access,
    private readonly recalls: Recalls,
    private readonly aftermath: Aftermath,
    private readonly directory: Directory,
    private readonly shelves: Shelves,
    models: Models,
  ) {
    this.embedder = new Embedder(models);
  }

  onModuleInit(): void {
    const { bus } = this;
    bus.handle(verbs.recall, async ({ caller, input }) => {
      const hits = await this.search(caller, input);
      return {
        items: await this.give(
          caller,
          hits.map(({ view }) => view),
        ),
      };
    });
    bus.handle(remembering.offer, async ({ caller, task }) => {
      const hits = await this.search(caller, { query: task, limit: 2 * OFFERS });
      const worthy = hits.filter(
        ({ view, score }) => !view.stale && score >= WORTH_OFFERING * hits[0]!.score,
      );
      return this.give(
        caller,
        worthy.slice(0, OFFERS).map(({ view }) => view),
      );
    });
    bus.handle(verbs.memories, (request) => this.list(request));
    bus.handle(verbs.showMemory, async ({ caller, input }) => {
      await this.aftermath.settled();
      const { shelf, memory } = await this.access.find(caller, input.id);
      return (await this.give(caller, [shelf.view(memory)]))[0]!;
    });
    bus.handle(rebuildIn('memory'), () => {
      this.shelves.clear();
      return this.directory.projection.rebuild();
    });
  }

  private async search(
    caller: Caller,
    { query: text, scope, type, limit }: Search,
  ): Promise<{ score: number; view: MemoryView }[]> {
    await this.aftermath.settled();
    const shelves = await this.access.readable(caller, scope);
    if (shelves.length === 0) return [];
    const lists = shelves.map(({ memories }) => memories);
    const meaning = await this.embedder.using(await this.model())?.of(text, lists);
    return rank(shelves, { text, type, limit, now: Date.now(), meaning }).map(({ item, score }) => ({
      score,
      view: item.shelf.view(item.memory),
    }));
  }

  private async list({
    caller,
    input,
  }: RequestOf<typeof verbs.memories>): Promise<OutputOf<typeof verbs.memories>> {
    const { scope, type, stale, limit, cursor } = input;
    if (cursor !== undefined && !/^\d+\.mem_/.test(cursor))
      throw new Problem('invalid', 'The cursor is not the `next` of an earlier page.');
    await this.aftermath.settled();
    const found = (await this.access.readable(caller, scope)).flatMap((shelf) =>
      shelf.memories
        .filter((memory) => memory !== undefined)
        .filter((memory) => memory.type === (type ?? memory.type))
        .filter((memory) => !stale || shelf.topics.contradictorOf(memory))
        .map((memory) => ({ shelf, memory, place: placeOf(memory) }))
        .filter(({ place }) => cursor === undefined || place < cursor),
    );
    const page = found.sort((one, other) => (one.place < other.place ? 1 : -1)).slice(0, limit);
    const views = page.map(({ shelf, memory }) => shelf.view(memory));
    return {
      items: await this.give(caller, views),
      next: found.length > limit ? page.at(-1)?.place : undefined,
    };
  }

  /** What a session is given is on record before it can act on it. */
  private async give(caller: Caller, views: MemoryView[]): Promise<MemoryView[]> {
    if (caller.kind === 'session')
      await this.recalls.record(
        caller,
        views.map(({ id }) => id),
      );
    return views;
  }

  private async model(): Promise<Model | undefined> {
    const { charter } = await this.bus.call(policy.head, {});
    if (this.configured?.charter === charter) return this.configured.model;
    const { facts } = (await this.journal.entry<'charter.applied'>(CONTROL_STREAM, charter)).event;
    this.configured = { charter, model: (facts.charter as Charter).models.embeddings };
    return this.configured.model;
  }
}
