import { setImmediate as nextTurn } from 'node:timers/promises';
import { Bus } from '@charter/bus';
import { remembering, sessionStreamOf, type Event, type Facts } from '@charter/contracts';
import { decode, Journal, Snapshots, Streams, type Entry } from '@charter/event-log';
import { Injectable } from '@nestjs/common';
import { Directory } from './directory.ts';
import { episodeOf } from './rules/episode.ts';
import { prefixOf, streamOf } from './rules/scopes.ts';
import { Shelves } from './shelves.ts';

const PAGE = 500;
/** A very long session is told from the end of its record. */
const MOST_EVENTS = 10_000;

type End = Event<'session.ended' | 'session.timed-out'>;
type Placement = Facts['episode.placed'];

/** For a session with no scope of its own. It names no agent, so it is no way to write to one without permission. */
const FOR_PEOPLE = { scope: 'episodes', agent: '' };

function episodeIdOf(workspace: string, { session, scope, agent }: Placement): string {
  return `${prefixOf(workspace, scope, agent)}_${session.slice(session.indexOf('_') + 1)}`;
}

/** Turns the record of a session that is over into an episode. Doing it again changes nothing. */
@Injectable()
export class Episodes {
  private readonly placements: Streams<Placement | null>;

  constructor(
    private readonly bus: Bus,
    private readonly journal: Journal,
    private readonly directory: Directory,
    private readonly shelves: Shelves,
    snapshots: Snapshots,
  ) {
    const evolve = (state: Placement | null, event: Event): Placement | null =>
      event.type === 'episode.placed' ? event.facts : state;
    this.placements = new Streams(
      { version: 1, initial: (): Placement | null => null, evolve },
      journal,
      snapshots,
    );
  }

  async leave(end: End): Promise<void> {
    const { session } = end.facts;
    const line = await this.lineageOf(session);
    const { event: started, content } = line.at(-1)!;
    const { workspace, principal } = started;
    if (!content) return;
    const home = await this.bus.call(remembering.home, {
      workspace,
      line: line.map(({ event }) => event.facts),
    });

    const by = { workspace, principal, actor: 'service:memory' };
    const place = home === null ? FOR_PEOPLE : { scope: home, agent: started.facts.agent };
    const placed = await this.placements.run(`episode-${session}`, (turn) => {
      if (!turn.state) turn.record([{ type: 'episode.placed', by, facts: { session, ...place } }]);
      return turn.state!;
    });
    const { scope, agent } = placed;
    const id = episodeIdOf(workspace, placed);
    const text = episodeOf(started, content.task, await this.recordBetween(started, end));
    const sealing = { id, bytes: await this.journal.keys.ensure(id) };
    await this.shelves.change(streamOf(id), (shelf, turn, pending) => {
      if (shelf.hasHeld(id) || pending.stored.has(id)) return;
      const facts = { id, type: 'episode', scope, at: end.at, confidence: 1, session, agent } as const;
      turn.record([{ type: 'memory.stored', by, facts, content: { text }, causes: [session] }], sealing);
      pending.stored.set(id, id);
    });
  }

  /** The ids of the episodes that a root session and its descendants left. */
  async leftUnder(root: string): Promise<string[]> {
    const ids: string[] = [];
    for (const { id: session, revision } of await this.directory.startsUnder(root)) {
      const placed = await this.placements.read(`episode-${session}`, ({ state }) => state);
      if (!placed) continue;
      const { event } = await this.journal.entry<'session.started'>(sessionStreamOf(session), revision);
      ids.push(episodeIdOf(event.workspace, placed));
    }
    return ids;
  }

  /** Root first. */
  private async lineageOf(session: string): Promise<Entry<'session.started'>[]> {
    const revision = await this.directory.startOf(session);
    const entry = await this.journal.entry<'session.started'>(sessionStreamOf(session), revision);
    const { parent } = entry.event.facts;
    return [...(parent ? await this.lineageOf(parent) : []), entry];
  }

  private async recordBetween(started: Event, end: End): Promise<Event[]> {
    const events: Event[] = [];
    for (let from = Math.max(started.revision, end.revision - MOST_EVENTS); from < end.revision;) {
      const records = await this.journal.store.read(end.stream, from, Math.min(PAGE, end.revision - from));
      if (records.length === 0) break;
      events.push(...records.map(decode));
      from += records.length;
      await nextTurn();
    }
    return events;
  }
}
