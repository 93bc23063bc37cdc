import { attribute, rootOf, type Event, type SessionCaller } from '@charter/contracts';
import { Journal, Snapshots, Streams } from '@charter/event-log';
import { Injectable } from '@nestjs/common';

/** Bounds the state of a long session. A memory that falls out is only recorded again. */
const KEPT_PER_SESSION = 1_000;

/** Memory ids by session, oldest first. */
type Given = Map<string, Set<string>>;

function evolve(given: Given, event: Event): Given {
  if (event.type !== 'memory.recalled') return given;
  const { session, memories } = event.facts;
  const ids = given.get(session) ?? new Set<string>();
  for (const id of memories) ids.add(id);
  for (const id of ids) if (ids.size > KEPT_PER_SESSION) ids.delete(id);
  return given.set(session, ids);
}

/** Which memories each session has been given. The graph shows them as its evidence. */
@Injectable()
export class Recalls {
  private readonly streams: Streams<Given>;

  constructor(journal: Journal, snapshots: Snapshots) {
    this.streams = new Streams({ version: 1, initial: (): Given => new Map(), evolve }, journal, snapshots);
  }

  async record(caller: SessionCaller, ids: string[]): Promise<void> {
    if (ids.length === 0) return;
    const { session } = caller;
    await this.streams.run(`recalls-${rootOf(session)}`, (turn) => {
      const memories = ids.filter((id) => !turn.state.get(session)?.has(id));
      if (memories.length > 0)
        turn.record([{ type: 'memory.recalled', by: attribute(caller), facts: { session, memories } }]);
    });
  }

  of(session: string): Promise<string[]> {
    return this.streams.read(`recalls-${rootOf(session)}`, ({ state }) => [...(state.get(session) ?? [])]);
  }
}
