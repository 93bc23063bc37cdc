import {
  attribute,
  newIdUnder,
  rootOf,
  sessionStreamOf,
  timeOf,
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
} from '../rules/lessons.ts';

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
  private readonly reaction: Reaction<'intent.stated'>;
  private readonly open = new LRUCache<string, Intent[]>({ max: SESSIONS });
  /** A session's latest successes, as one may come before this replica has heard of its find. */
  private readonly unexplained = new LRUCache<string, Omit<Success, 'began'>[]>({ max: SESSIONS });
  private readonly teaching = new Set<Promise<void>>();

  constructor(
    private readonly journal: Journal,
    snapshots: Snapshots,
    models: ReadModels,
    lifecycle: Lifecycle,
  ) {
    this.intents = new Streams(REVISIONS, journal, snapshots);
    this.lessons = new Streams({ version: 1, initial: noLessons, evolve: evolveLessons }, journal, snapshots);
    const react = async (intent: Intent): Promise<void> => this.hear(intent);
    this.reaction = new Reaction({ name: 'intents', types: ['intent.stated'], react }, journal, models);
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
    if (this.open.has(session) && this.answer(session, { id, action, began: timeOf(id) })) return;
    const earlier = this.unexplained.get(session);
    if (!earlier) this.unexplained.set(session, [{ id, action }]);
    else if (earlier.push({ id, action }) > OPEN_PER_SESSION) earlier.shift();
  }

  /** Which lessons a workspace has, with any that this replica is about to record. */
  async lessonsIn(workspace: string): Promise<Map<string, number[]>> {
    await this.reaction.sync().catch(() => undefined);
    await Promise.all(this.teaching);
    return this.lessons.read(`lessons-${workspace}`, ({ state }) => new Map(state.byAction));
  }

  /** Nothing once the session that said it has been erased. */
  async wordsOf(workspace: string, revision: number): Promise<string | undefined> {
    return (await this.journal.entry<'intent.taught'>(`lessons-${workspace}`, revision)).content?.text;
  }

  private hear(intent: Intent): void {
    const { session } = intent.facts;
    this.open.set(session, [...(this.open.get(session) ?? []), intent].slice(-OPEN_PER_SESSION));
    const successes = this.unexplained.get(session) ?? [];
    const used = successes.findIndex((one) => this.answer(session, { ...one, began: timeOf(one.id) }));
    successes.splice(0, used + 1);
  }

  private answer(session: string, success: Success): boolean {
    const open = this.open.get(session) ?? [];
    const intent = intentBehind(open, success);
    if (!intent) return false;
    this.open.set(session, open.slice(open.indexOf(intent) + 1));
    const teaching: Promise<void> = this.teach(intent, success)
      .catch((err: unknown) => logger.warn({ err }, 'What a find led to could not be recorded'))
      .finally(() => this.teaching.delete(teaching));
    this.teaching.add(teaching);
    return true;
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
