import { sessionStreamOf, type Draft, type Event, type Opinion } from '@charter/contracts';
import { evolveProceedings, type Proceedings, type Spoken } from '@charter/deliberation';
import { Journal, Snapshots, Streams, type Command } from '@charter/event-log';
import { Injectable } from '@nestjs/common';

const PREFIX = 'deliberation-';

/** What was said on a session's behalf is erased with that session. Such an id holds its root. */
function contentKey(stream: string): string {
  const id = stream.slice(PREFIX.length);
  return id.split('_').length > 2 ? sessionStreamOf(id) : stream;
}

/** The streams of deliberations. */
@Injectable()
export class Minutes {
  private readonly streams: Streams<Proceedings>;

  constructor(
    private readonly journal: Journal,
    snapshots: Snapshots,
  ) {
    const decider = { version: 1, initial: () => ({ turns: [] }), evolve: evolveProceedings, contentKey };
    this.streams = new Streams<Proceedings>(decider, journal, snapshots);
  }

  run<Reply>(id: string, command: Command<Proceedings, Reply>): Promise<Reply> {
    return this.streams.run(PREFIX + id, command);
  }

  /** Records it unless that has been done. */
  record(
    draft: Draft<`deliberation.${'opened' | 'advanced' | 'concluded'}`>,
    isNew: (state: Proceedings) => boolean,
  ): Promise<Proceedings> {
    return this.run(draft.facts.id, (turn) => {
      if (isNew(turn.state)) turn.record([draft]);
      return turn.state;
    });
  }

  read(id: string): Promise<Proceedings> {
    return this.streams.read(PREFIX + id, ({ state }) => state);
  }

  async matterOf({
    stream,
    revision,
  }: Event<'deliberation.opened'>): Promise<Record<string, unknown> | undefined> {
    return (await this.journal.entry<'deliberation.opened'>(stream, revision)).content?.matter;
  }

  turnsOf({ turns }: Proceedings): Promise<Spoken[]> {
    return Promise.all(
      turns.map(async ({ stream, revision, facts }) => {
        const { content } = await this.journal.entry<'deliberation.advanced'>(stream, revision);
        return { ...facts, points: content?.points ?? [] };
      }),
    );
  }

  async opinionOf({ concluded }: Proceedings): Promise<Opinion | undefined> {
    if (!concluded) return undefined;
    return (await this.journal.entry<'deliberation.concluded'>(concluded.stream, concluded.revision)).content
      ?.details;
  }
}
