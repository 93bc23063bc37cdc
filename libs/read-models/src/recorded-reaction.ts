import { byService, ORG, type Event, type EventType, type ServiceName } from '@charter/contracts';
import { START, Streams, type Decider, type Journal, type Position } from '@charter/event-log';
import { logger } from '@charter/telemetry';
import { checkpointId, checkpointOf } from './bookmarks.ts';
import { Changes } from './changes.ts';
import { BATCH } from './follower.ts';
import { Reaction, type ReactionDefinition } from './reaction.ts';
import type { ReadModels } from './read-models.ts';
import { StoredSnapshots } from './stored-snapshots.ts';

const RECORD_EVERY_MS = 5_000;

const REACHED: Decider<string | undefined> = {
  version: 1,
  initial: () => undefined,
  evolve: (_, event) => (event as Event<'reaction.reached'>).facts.event,
};

/**
 * For work that judges an event by how things stand now, so that doing it again much later would change answers.
 * It notes in the log how far it has got, and goes on from there if its checkpoint is deleted.
 */
export class RecordedReaction<Type extends EventType = EventType> extends Reaction<Type> {
  private readonly streams: Streams<string | undefined>;
  private readonly stream: string;
  private readonly service: ServiceName;
  private readonly followed: readonly Type[];
  private readonly models: ReadModels;
  private placed = false;
  private unrecorded: string | undefined;
  private timer: NodeJS.Timeout | undefined;

  constructor(
    { name, service, types, react }: Omit<ReactionDefinition<Type>, 'concurrency'> & { service: ServiceName },
    journal: Journal,
    models: ReadModels,
  ) {
    const noted = async (event: Event<Type>, stopping: AbortSignal): Promise<void> => {
      await react(event, stopping);
      this.unrecorded = (event as Event).id;
      this.timer ??= setTimeout(() => void this.record(), RECORD_EVERY_MS).unref();
    };
    super({ name, types, react: noted }, journal, models);
    this.streams = new Streams(REACHED, journal, new StoredSnapshots(models));
    this.stream = `reaction-${name}`;
    this.service = service;
    this.followed = types;
    this.models = models;
  }

  override async stop(): Promise<void> {
    await super.stop();
    await this.record();
  }

  protected override async step(stopping: AbortSignal): Promise<boolean> {
    if (!this.placed) await this.placeCheckpoint();
    this.placed = true;
    return super.step(stopping);
  }

  private async placeCheckpoint(): Promise<void> {
    const { identity } = this.journal.store;
    if (await this.models.get('Checkpoint', checkpointId(this.title, identity))) return;
    const reached = await this.streams.read(this.stream, ({ state }) => state);
    if (reached === undefined) return;
    const changes = new Changes(this.models);
    changes.put('Checkpoint', checkpointOf(this.title, identity, await this.positionOf(reached)));
    await this.models.commit(changes);
  }

  /** A page gives only the position of its end, so the one that holds the event is read again an event at a time. */
  private async positionOf(id: string): Promise<Position> {
    for (let position = START, limit = BATCH; ;) {
      const page = await this.journal.store.readAll(position, { limit, types: this.followed });
      if (page.items.some((record) => record.id === id)) {
        if (limit === 1) return page.position;
        limit = 1;
      } else if (page.more) position = page.position;
      else return START;
    }
  }

  private async record(): Promise<void> {
    clearTimeout(this.timer);
    this.timer = undefined;
    const event = this.unrecorded;
    if (event === undefined) return;
    const by = byService(this.service, ORG);
    try {
      await this.streams.run(this.stream, (turn) =>
        turn.record(turn.state === event ? [] : [{ type: 'reaction.reached', by, facts: { event } }]),
      );
      if (this.unrecorded === event) this.unrecorded = undefined;
    } catch (err) {
      logger.warn({ err }, `The ${this.title} could not record how far it has got`);
    }
  }
}
