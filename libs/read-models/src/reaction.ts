import { Problem, type Event, type EventType } from '@charter/contracts';
import { START, type Journal, type Position } from '@charter/event-log';
import { logger } from '@charter/telemetry';
import { checkpointId, checkpointOf } from './bookmarks.ts';
import { Changes } from './changes.ts';
import { backOff, BATCH, CHECKPOINT_MS, Follower, pause } from './follower.ts';
import type { ReadModels } from './read-models.ts';

/** The least time between reads of a busy log. After a quiet spell the read is immediate. */
const SPACING_MS = 20;

export interface ReactionDefinition<Type extends EventType = EventType> {
  name: string;
  types: readonly Type[];
  /**
   * Runs at least once for each event, and in every replica, so it must be harmless to repeat.
   * Long work should throw once `stopping` aborts, and is then taken up again at the next start.
   */
  react(event: Event<Type>, stopping: AbortSignal): Promise<void>;
  /** How many events may be in hand at once. With the default of 1 they are handled in order. */
  concurrency?: number;
}

interface Task {
  /** A restart must go on from here, or from earlier, for as long as the task is unfinished. */
  from: Position;
  failing: boolean;
  done?: Promise<void>;
}

/** Does something about each event of some types. A slow or failing event holds up only its own slot. */
export class Reaction<Type extends EventType = EventType> extends Follower {
  private readonly definition: ReactionDefinition<Type>;
  private readonly readModels: ReadModels;
  /** In the order of the log. */
  private readonly tasks = new Set<Task>();
  private slotFreed: (() => void) | undefined;
  private saved: Position | undefined;
  private saveTimer: NodeJS.Timeout | undefined;
  private saving: Promise<void> = Promise.resolve();

  constructor(definition: ReactionDefinition<Type>, journal: Journal, readModels: ReadModels) {
    super(`reaction ${definition.name}`, journal, definition.types);
    this.definition = definition;
    this.readModels = readModels;
  }

  /** Waits for the calls in flight. Events that were still failing are taken up again at the next start. */
  override async stop(): Promise<void> {
    await super.stop();
    await this.finished();
    await this.save();
    this.tasks.clear();
    this.saved = undefined;
  }

  override async sync(): Promise<void> {
    await super.sync();
    const tasks = [...this.tasks];
    if (tasks.length > 0) await this.inTime(this.finished());
    if (tasks.some(({ failing }) => failing)) throw this.unavailable('has stopped');
  }

  override caughtUp(): boolean {
    return super.caughtUp() && !this.tasks.values().some(({ failing }) => failing);
  }

  protected gatherFor(quietMs: number): number {
    return SPACING_MS - quietMs;
  }

  protected async step(stopping: AbortSignal): Promise<boolean> {
    const { types, concurrency = 1 } = this.definition;
    if (this.saved === undefined) {
      const id = checkpointId(this.title, this.journal.store.identity);
      this.position = this.saved = (await this.readModels.get('Checkpoint', id))?.position ?? START;
    }
    const { items, position, more } = await this.journal.readAll(this.position, BATCH, types);
    for (const event of items as Event<Type>[]) {
      while (this.tasks.size >= concurrency && !stopping.aborted) {
        await new Promise<void>((resolve) => (this.slotFreed = resolve));
      }
      if (stopping.aborted) return true;
      const task: Task = { from: this.position, failing: false };
      this.tasks.add(task);
      task.done = this.run(event, task, stopping);
    }
    this.position = position;
    this.saveSoon();
    return more;
  }

  private async run(event: Event<Type>, task: Task, stopping: AbortSignal): Promise<void> {
    for (let failures = 0; !stopping.aborted; failures++) {
      try {
        await this.definition.react(event, stopping);
        task.failing = false;
        this.tasks.delete(task);
        this.saveSoon();
        break;
      } catch (err) {
        const { stream, revision } = event as Event;
        // An outage, or a shutdown, is no fault of the reaction's, and needs no stack trace.
        const passing = err instanceof Problem && err.code === 'unavailable';
        const message = `The ${this.title} failed on an event, and will try again`;
        if (!passing && !stopping.aborted) logger.error({ err, stream, revision }, message);
        else if (passing && failures > 0) logger.warn({ cause: err.message, stream, revision }, message);
        task.failing = true;
        await pause(backOff(failures), stopping);
      }
    }
    this.slotFreed?.();
  }

  private finished(): Promise<unknown> {
    return Promise.all([...this.tasks].map(async ({ done }) => done));
  }

  private saveSoon(): void {
    this.saveTimer ??= setTimeout(() => void this.save(), CHECKPOINT_MS).unref();
  }

  /** Needs no compare-and-set: all before any replica's position is done, and going back only repeats work. */
  private save(): Promise<void> {
    clearTimeout(this.saveTimer);
    this.saveTimer = undefined;
    return (this.saving = this.saving.then(async () => {
      const position = this.tasks.values().next().value?.from ?? this.position;
      if (this.saved === undefined || position === this.saved) return;
      const changes = new Changes(this.readModels);
      changes.put('Checkpoint', checkpointOf(this.title, this.journal.store.identity, position));
      try {
        await this.readModels.commit(changes);
        this.saved = position;
      } catch (err) {
        logger.warn({ err }, `The ${this.title} could not save its checkpoint`);
      }
    }));
  }
}
