import { evolveTree, initialTree, type Control, type OpenAction, type Tree } from '@charter/authority';
import { Problem, sessionStreamOf } from '@charter/contracts';
import {
  Journal,
  Snapshots,
  Streams,
  type Command,
  type Entry,
  type Turn,
  type View,
} from '@charter/event-log';
import { Signer } from '@charter/vault';
import { Injectable } from '@nestjs/common';
import { ControlLog } from './control-log.ts';
import type { Setting } from './rules/calls.ts';

const OUTRUN = Symbol('outrun');

/** The streams of root sessions. Any id under a root finds its stream. */
@Injectable()
export class Trees {
  private readonly streams: Streams<Tree>;

  constructor(
    private readonly journal: Journal,
    snapshots: Snapshots,
    private readonly control: ControlLog,
    private readonly signer: Signer,
  ) {
    const decider = {
      version: 3,
      initial: initialTree,
      evolve: evolveTree,
      closed: (tree: Tree) => tree.closed,
    };
    this.streams = new Streams(decider, journal, snapshots);
  }

  run<Reply>(id: string, command: Command<Tree, Reply>): Promise<Reply> {
    return this.streams.run(sessionStreamOf(id), command);
  }

  read<Reply>(id: string, query: (view: View<Tree>) => Reply | Promise<Reply>): Promise<Reply> {
    return this.streams.read(sessionStreamOf(id), query);
  }

  /**
   * Runs a command under the current control state. That is never older than one the stream already cites, or
   * what another replica has just allowed would look as if it had lapsed.
   */
  async decide<Reply>(
    id: string,
    command: (turn: Turn<Tree>, setting: Setting) => Reply | Promise<Reply>,
  ): Promise<Reply> {
    for (let attempt = 0; attempt < 8; attempt++) {
      const control = await this.control.current();
      const reply = await this.run<Reply | typeof OUTRUN>(id, (turn) =>
        turn.state.cites > control.revision ? OUTRUN : command(turn, this.setting(turn, control)),
      );
      if (reply !== OUTRUN) return reply;
    }
    throw new Problem('unavailable', 'The charter kept changing. Try again.');
  }

  setting(turn: Turn<Tree>, control: Control): Setting {
    return { tree: turn.state, control, signing: this.signer, now: turn.now };
  }

  async argumentsOf({ call, revision }: OpenAction): Promise<Record<string, unknown> | undefined> {
    // A proposal from earlier in the same batch is not yet there to be read.
    const [entry] = await this.journal.entries(sessionStreamOf(call.id), revision, 1);
    if (!entry) throw new Problem('unavailable', `${call.id} is still being recorded. Try again.`);
    return (entry as Entry<'action.proposed'>).content?.args;
  }
}
