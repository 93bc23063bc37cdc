import { Bus } from '@charter/bus';
import { kindOf, Problem, remembering, type Event } from '@charter/contracts';
import { Journal } from '@charter/event-log';
import { Lifecycle, within } from '@charter/hosting';
import { ReadModels, RecordedReaction } from '@charter/read-models';
import { Injectable, type OnApplicationBootstrap } from '@nestjs/common';
import { Episodes } from './episodes.ts';
import { Recalls } from './recalls.ts';
import { streamOf } from './rules/scopes.ts';
import { Shelves } from './shelves.ts';
import { Writing } from './writing.ts';

const TYPES = [
  'session.ended',
  'session.timed-out',
  'outcome.recorded',
  'memory.forgotten',
  'content.erased',
] as const;
type Followed = (typeof TYPES)[number];

const PATIENCE = 1_000;

/** What memory does by itself once something is over. */
@Injectable()
export class Aftermath implements OnApplicationBootstrap {
  private readonly reaction: RecordedReaction<Followed>;

  constructor(
    private readonly bus: Bus,
    private readonly journal: Journal,
    private readonly episodes: Episodes,
    private readonly recalls: Recalls,
    private readonly shelves: Shelves,
    private readonly writing: Writing,
    models: ReadModels,
    lifecycle: Lifecycle,
  ) {
    const react = (event: Event<Followed>): Promise<void> => this.react(event);
    this.reaction = new RecordedReaction(
      { name: 'memory', service: 'memory', types: TYPES, react },
      journal,
      models,
    );
    lifecycle.onStop(() => this.reaction.stop());
  }

  onApplicationBootstrap(): void {
    this.reaction.start();
  }

  /** Lets a query see the episode of a session that has just ended. A backlog does not hold it up for long. */
  async settled(): Promise<void> {
    await within(
      PATIENCE,
      this.reaction.sync().catch(() => undefined),
    );
  }

  private async react(event: Event<Followed>): Promise<void> {
    if (event.type === 'outcome.recorded') return this.credit(event);
    if (event.type === 'content.erased') return this.eraseEpisodes(event);
    if (event.type !== 'memory.forgotten') return this.episodes.leave(event);
    await this.journal.keys.destroy(event.facts.id);
    await this.shelves.refresh(event.stream, event.revision);
  }

  /** An episode quotes its session's task, so it goes when that does. */
  private async eraseEpisodes({
    causes = [],
    workspace,
    principal,
    actor,
  }: Event<'content.erased'>): Promise<void> {
    for (const root of causes.filter((cause) => kindOf(cause) === 'ses')) {
      for (const id of await this.episodes.leftUnder(root))
        await this.writing.erase({ workspace, principal, actor }, id, [root]);
    }
  }

  /** How a session's work turned out counts for or against the procedures that it was given. */
  private async credit({ facts, workspace, principal, actor }: Event<'outcome.recorded'>): Promise<void> {
    const { id: outcome, session, ok, byPerson } = facts;
    if (!session) return;
    for (const [stream, ids] of Map.groupBy(await this.recalls.of(session), streamOf)) {
      const shelf = await this.shelves.current(stream);
      const procedures = ids.map((id) => shelf.get(id)).filter((memory) => memory?.type === 'procedure');
      const scope = procedures[0]?.scope;
      if (scope === undefined || !(byPerson || (await this.mayWrite(session, scope)))) continue;
      for (const memory of procedures)
        await this.writing.recordTrial({ workspace, principal, actor }, memory!.id, ok, session, [outcome]);
    }
  }

  /** An agent's word on its own work changes only what it could write. */
  private async mayWrite(session: string, scope: string): Promise<boolean> {
    try {
      return (
        (await this.bus.call(remembering.access, { session, verb: 'write', scopes: [scope] }))[0] === null
      );
    } catch (error) {
      if (error instanceof Problem && error.code === 'unauthenticated') return false;
      throw error;
    }
  }
}
