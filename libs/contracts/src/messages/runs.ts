import { rootOf } from '../ids.ts';
import { message } from '../message.ts';

const bySession = { route: ({ session }: { session: string }) => rootOf(session) };

/** Where a run's session stands. One that was not started as a run is always over. */
export type RunStanding =
  | { over: string }
  /** `started` is the revision that started it. `waiting` is whether `on` is still open. */
  | { over?: undefined; started: number; paused: boolean; waiting: boolean };

export const standing = message<{ session: string; on?: string }, RunStanding>(
  'policy',
  'run standing',
  bySession,
);

/** A new token for a run, in place of its last. Null once its session is over. */
export const admit = message<{ session: string }, string | null>('policy', 'admit run', bySession);
