import { evolveControl, initialControl, type Control } from '@charter/authority';
import type { Files } from '@charter/charter';
import { CONTROL_STREAM, LIMITS, Problem, type Caller, type Draft } from '@charter/contracts';
import { Journal, Snapshots, Streams, type Command } from '@charter/event-log';
import { Injectable } from '@nestjs/common';
import { asOfNow } from './rules/identity.ts';

/** The command needs what its own batch has yet to write, so it runs again in the next. */
class Unwritten extends Problem {}

/** The control stream: read before and after every decision, so that narrowing is immediate. */
@Injectable()
export class ControlLog {
  private readonly streams: Streams<Control>;
  private reading: Promise<Control> | undefined;

  constructor(
    private readonly journal: Journal,
    snapshots: Snapshots,
  ) {
    this.streams = new Streams(
      { version: 1, initial: initialControl, evolve: evolveControl },
      journal,
      snapshots,
    );
  }

  /** Includes everything acknowledged before this call. Callers share a read only until it looks at the log. */
  current(): Promise<Control> {
    if (this.reading) return this.reading;
    const close = (): void => {
      if (this.reading === reading) this.reading = undefined;
    };
    const reading = this.streams.read(CONTROL_STREAM, ({ state }) => {
      close();
      if (state.versions.length === 0) throw new Problem('unavailable', 'No charter has been applied yet.');
      return state;
    });
    reading.catch(close);
    return (this.reading = reading);
  }

  /** The folder of the charter that holds in that state. */
  async filesOf({ versions }: Control): Promise<Files> {
    const { revision } = versions.at(-1)!;
    // A version from earlier in the same batch is not yet there to be read.
    const [entry] = await this.journal.entries(CONTROL_STREAM, revision, 1);
    const event = entry?.event;
    if (event?.type === 'charter.applied' && event.facts.hash === versions.at(-1)!.hash)
      return event.facts.files;
    throw new Unwritten('unavailable', 'The charter kept changing. Try again.');
  }

  async run<Reply>(command: Command<Control, Reply>): Promise<Reply> {
    for (let attempt = 1; ; attempt++) {
      try {
        return await this.streams.run(CONTROL_STREAM, command);
      } catch (error) {
        if (!(error instanceof Unwritten) || attempt === LIMITS.openProposals) throw error;
      }
    }
  }

  /** Records what a rule decides, and gives the state that follows. */
  change(decide: (control: Control, now: number) => Draft[]): Promise<Control> {
    return this.run((turn) => {
      turn.record(decide(turn.state, turn.now));
      return turn.state;
    });
  }

  /** The same, for a caller as the control stream has them by then. */
  changeAs<Kind extends Caller>(
    caller: Kind,
    decide: (control: Control, caller: Kind, now: number) => Draft[],
  ): Promise<Control> {
    return this.change((control, now) => decide(control, asOfNow(control, caller), now));
  }
}
