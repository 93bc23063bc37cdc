import type { Draft, Event } from '@charter/contracts';

/** How one kind of stream folds into state. */
export interface Decider<State> {
  /** Raise it when the state's shape changes, so that old snapshots are ignored. */
  version: number;
  initial(): State;
  /** Depends on nothing but its arguments. It may update the state in place, as the shell owns it. */
  evolve(state: State, event: Event): State;
  /**
   * Where `evolve` puts things that will never change again. The shell moves them to disk with each snapshot,
   * so that memory does not grow with the stream's age.
   */
  closed?(state: State): Map<string, unknown>;
  /** The name of the key that seals a stream's content, where that is not the stream's own. */
  contentKey?(stream: string): string;
}

/** For a stream whose writer needs to know only how far it goes. */
export const REVISIONS: Decider<{ revision: number }> = {
  version: 1,
  initial: () => ({ revision: -1 }),
  evolve: (_, { revision }) => ({ revision }),
};

/** A content key and its name. */
export interface Sealing {
  id: string;
  bytes: Buffer;
}

/** One command's turn at a stream. What it records is appended whole, or the command runs again. */
export interface Turn<State> {
  /** Includes what this turn has recorded so far. */
  readonly state: State;
  readonly now: number;
  /** The stream's content key. */
  readonly key: Buffer;
  /** `sealing` is for content that must be erasable apart from the rest of its stream. */
  record(drafts: readonly Draft[], sealing?: Sealing): void;
  /** Finds something closed, in memory or on disk. */
  closed<Value>(key: string): Promise<Value | undefined>;
}

export type View<State> = Pick<Turn<State>, 'state' | 'now' | 'closed'>;

/** May run more than once, so its only effects go through the turn. What it records is kept even if it throws. */
export type Command<State, Reply> = (turn: Turn<State>) => Reply | Promise<Reply>;
