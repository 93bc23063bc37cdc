import {
  attribute,
  newIdUnder,
  rootOf,
  sessionStreamOf,
  timeOf,
  type Event,
  type SessionCaller,
} from '@charter/contracts';
import { Journal, REVISIONS, Snapshots, Streams, type Sealing } from '@charter/event-log';
import { Lifecycle } from '@charter/hosting';
import { Reaction, ReadModels } from '@charter/read-models';
import { logger } from '@charter/telemetry';
import { Injectable, type OnApplicationBootstrap } from '@nestjs/common';
import { LRUCache } from 'lru-cache';
import {
  evolveLessons,
  intentBehind,
  noLessons,
  type Intent,
  type Lessons,
  type Success,
  type Words,
} from '../rules/lessons.ts';

const TYPES = ['intent.stated', 'content.erased'] as const;
type Followed = (typeof TYPES)[number];

const SESSIONS = 10_000;
const OPEN_PER_SESSION = 5;
const LONGEST_INTENT = 1_000;
const MOST_OFFERED = 10;

/**
 * Pairs each find with the action that followed it. Every replica hears of finds through the log and keeps the
 * open ones in memory, so an action that follows none costs two look-ups.
 */
@Injectable()
export class Teacher implements OnApplicationBootstrap {
  private readonly intents: Streams<{ revision: number }>;
  private readonly lessons: Streams<Lessons>;
  private readonly reaction: Reaction<Followed>;
  private readonly open = new LRUCache<string, Intent[]>({ max: SESSIONS });
  /** A session's latest successes, as one may come before this replica has heard of its find. */
  private readonly unexplained = new LRUCache<string, Success[]>({ max: SESSIONS });
  private readonly teaching = new Set<Promise<void>>();
  private erased: ((key: string) => void) | undefined;

  constructor(
    private readonly journal: Journal,
    snapshots: Snapshots,
    models: ReadModels,
    lifecycle: Lifecycle,
  ) {
    this.intents = new Streams(REVISIONS, journal, snapshots);
    this.lessons = new Streams({ version: 1, initial: noLessons, evolve: evolveLessons }, journal, snapshots);
    const react = (event: Event<Followed>): Promise<void> => this.react(event);
    this.reaction = new Reaction({ name: 'intents', types: TYPES, react }, journal, models);
    lifecycle.onStop(async () => {
      await this.reaction.stop();
      await Promise.all(this.teaching);
    });
  }

  onApplicationBootstrap(): void {
    this.reaction.start();
  }

  async stated(caller: SessionCaller, intent: string, offered: string[]): Promise<void> {
    const { session } = caller;
    const facts = { id: newIdUnder(session, 'int'), session, offered: offered.slice(0, MOST_OFFERED) };
    const content = { text: intent.slice(0, LONGEST_INTENT) };
    const sealing = await this.sealingOf(session);
    await this.intents.run(`intents-${rootOf(session)}`, (turn) =>
      turn.record([{ type: 'intent.stated', by: attribute(caller), facts, content }], sealing),
    );
  }

  succeeded(session: string, id: string, action: string): void {
    const finds = this.open.get(session);
    const success = { id, action, began: timeOf(id) };
    if (finds && intentBehind(finds, success)) {
      // Another replica may have taken a later find.
      return this.track(this.reaction.sync().then(() => this.answer(session, success)));
    }
    const earlier = this.unexplained.get(session);
    if (!earlier) this.unexplained.set(session, [success]);
    else if (earlier.push(success) > OPEN_PER_SESSION) earlier.shift();
  }

  /** Tells of each content key that is destroyed, once it has been. */
  onErased(listener: (key: string) => void): void {
    this.erased = listener;
  }

  /** Which lessons a workspace has, with any that this replica is about to record. */
  async lessonsIn(workspace: string): Promise<Map<string, number[]>> {
    await this.reaction.sync().catch(() => undefined);
    await Promise.all(this.teaching);
    return this.lessons.read(`lessons-${workspace}`, ({ state }) => new Map(state.byAction));
  }

  /** Nothing once the session that said it has been erased. */
  async wordsOf(workspace: string, revision: number): Promise<Words | undefined> {
    const { event, content } = await this.journal.entry<'intent.taught'>(`lessons-${workspace}`, revision);
    return content && event.sealed && { text: content.text, key: event.sealed.key };
  }

  private async react(event: Event<Followed>): Promise<void> {
    if (event.type === 'content.erased') {
      await this.journal.keys.destroy(event.facts.key);
      return this.erased?.(event.facts.key);
    }
    const { session } = event.facts;
    this.open.set(session, [...(this.open.get(session) ?? []), event].slice(-OPEN_PER_SESSION));
    const successes = this.unexplained.get(session) ?? [];
    const used = successes.findIndex((success) => intentBehind([event], success));
    if (used >= 0) this.track(this.answer(session, successes.splice(used, 1)[0]!));
  }

  private async answer(session: string, success: Success): Promise<void> {
    const intent = intentBehind(this.open.get(session) ?? [], success);
    if (!intent) return;
    intent.answered = true;
    await this.teach(intent, success);
  }

  private track(work: Promise<void>): void {
    const teaching: Promise<void> = work
      .catch((err: unknown) => logger.warn({ err }, 'What a find led to could not be recorded'))
      .finally(() => this.teaching.delete(teaching));
    this.teaching.add(teaching);
  }

  private async teach(intent: Intent, { id, action }: Success): Promise<void> {
    const { stream, revision, workspace, principal, actor } = intent;
    const { content } = await this.journal.entry<'intent.stated'>(stream, revision);
    if (!content) return;
    const sealing = await this.sealingOf(id);
    const by = { workspace, principal, actor };
    const facts = { intent: intent.facts.id, action };
    await this.lessons.run(`lessons-${workspace}`, (turn) => {
      if (!turn.state.answered.has(facts.intent))
        turn.record([{ type: 'intent.taught', by, facts, content, causes: [id] }], sealing);
    });
  }

  private async sealingOf(relative: string): Promise<Sealing> {
    const id = sessionStreamOf(relative);
    return { id, bytes: await this.journal.keys.ensure(id) };
  }
}
