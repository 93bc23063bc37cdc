import { sessionStreamOf, type ContentOf, type Event, type EventType } from '@charter/contracts';
import { Journal, Snapshots, Streams, type Command, type Entry } from '@charter/event-log';
import { Injectable } from '@nestjs/common';
import { evolveRun, initialRun, type Run } from '../rules/run.ts';

const PREFIX = 'run-';
const PAGE = 100;

/** The streams of runs. What a run said and read is erased with its root session. */
@Injectable()
export class Transcripts {
  private readonly streams: Streams<Run>;

  constructor(
    private readonly journal: Journal,
    snapshots: Snapshots,
  ) {
    const contentKey = (stream: string): string => sessionStreamOf(stream.slice(PREFIX.length));
    const decider = { version: 1, initial: initialRun, evolve: evolveRun, contentKey };
    this.streams = new Streams<Run>(decider, journal, snapshots);
  }

  /** Gives the run as the command left it. */
  change(session: string, command: Command<Run, void>): Promise<Run> {
    return this.streams.run(PREFIX + session, async (turn) => {
      await command(turn);
      return turn.state;
    });
  }

  /** Harmless to repeat. */
  open({ workspace, principal, revision, facts }: Event<'session.started'>): Promise<Run> {
    const { session, agent, parent, work } = facts;
    const by = { workspace, principal, actor: session };
    return this.change(session, (turn) => {
      if (turn.state.opened) return;
      const facts = { session, agent, parent, work, startedAt: revision };
      turn.record([{ type: 'run.opened', by, causes: [session], facts }]);
    });
  }

  read(session: string): Promise<Run> {
    return this.streams.read(PREFIX + session, ({ state }) => state);
  }

  async contentAt<Type extends EventType>(session: string, at: number): Promise<ContentOf<Type> | undefined> {
    return (await this.journal.entry<Type>(PREFIX + session, at)).content;
  }

  /** Up to the revision `to`, or as far as one page goes. */
  async page(session: string, from: number, to: number): Promise<Entry[]> {
    return from > to ? [] : this.journal.entries(PREFIX + session, from, Math.min(PAGE, to - from + 1));
  }

  async upTo(session: string, revision: number): Promise<Entry[]> {
    const entries: Entry[] = [];
    while (entries.length <= revision) entries.push(...(await this.page(session, entries.length, revision)));
    return entries;
  }
}
