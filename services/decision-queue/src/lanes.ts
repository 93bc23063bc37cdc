import type { Draft } from '@charter/contracts';
import { Journal, recordOnce, Snapshots, Streams, type Turn } from '@charter/event-log';
import { Injectable } from '@nestjs/common';
import {
  checkRoomToSuggest,
  decideOpen,
  decideReady,
  evolveLane,
  initialLane,
  laneStreamOf,
  type Lane,
  type Opening,
} from './rules/lane.ts';
import { contentKeyOf } from './rules/remarks.ts';

async function isNew(turn: Turn<Lane>, id: string): Promise<boolean> {
  return !turn.state.items.has(id) && !(await turn.closed(id));
}

/** The streams of work. Any item's id finds its trigger's stream. */
@Injectable()
export class Lanes {
  private readonly streams: Streams<Lane>;

  constructor(
    private readonly journal: Journal,
    snapshots: Snapshots,
  ) {
    const decider = {
      version: 1,
      initial: initialLane,
      evolve: evolveLane,
      closed: (lane: Lane) => lane.closed,
    };
    this.streams = new Streams(decider, journal, snapshots);
  }

  read<Reply>(id: string, query: (lane: Lane) => Reply): Promise<Reply> {
    return this.streams.read(laneStreamOf(id), ({ state }) => query(state));
  }

  /** Records what a rule decides, and announces whatever that made room for. */
  change(id: string, decide: (lane: Lane) => Draft[]): Promise<void> {
    return this.streams.run(laneStreamOf(id), async (turn) => {
      const drafts = decide(turn.state);
      const key = drafts.some(({ content }) => content) ? contentKeyOf(id) : undefined;
      turn.record(drafts, key ? { id: key, bytes: await this.journal.keys.ensure(key) } : undefined);
      if (drafts.some(({ type }) => ['work.released', 'work.closed', 'work.resumed'].includes(type)))
        turn.record(decideReady(turn.state));
    });
  }

  /** Harmless to repeat, or to resume after a crash between its two streams. */
  async open(opening: Opening, task: string): Promise<void> {
    const { by, facts } = opening;
    const { id } = facts;
    // Checked here too, so that a refused suggestion leaves no text in the log.
    if (facts.trigger === undefined) await this.read(id, (lane) => checkRoomToSuggest(lane, id, by.actor));
    await recordOnce(this.journal, `work-${id}`, {
      type: 'work.described',
      by,
      facts: { id },
      content: { task },
    });
    await this.streams.run(laneStreamOf(id), async (turn) => {
      if (!(await isNew(turn, id))) return;
      const { taken, items } = turn.state;
      turn.record(decideOpen(turn.state, opening));
      const opened = items.get(id);
      if (opened) turn.record(decideReady(turn.state, turn.state.taken < taken ? items.values() : [opened]));
    });
  }

  fail(draft: Draft<'trigger.failed'>): Promise<void> {
    const { id } = draft.facts;
    return this.streams.run(laneStreamOf(id), async (turn) =>
      turn.record((await isNew(turn, id)) ? [draft] : []),
    );
  }

  async taskOf(id: string): Promise<string | undefined> {
    return (await this.journal.entry<'work.described'>(`work-${id}`, 0)).content?.task;
  }
}
