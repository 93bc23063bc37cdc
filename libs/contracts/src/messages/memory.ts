import type { SessionCaller } from '../caller.ts';
import type { SessionFacts } from '../events/session.ts';
import { rootOf } from '../ids.ts';
import { message } from '../message.ts';
import type { MemoryView } from '../verbs/memory.ts';

/**
 * For each scope: null if the session may use it at once and with no condition, else why not. With `below`, it is
 * also null if the session could hold anything under the scope.
 */
export const access = message<
  { session: string; verb: 'read' | 'write'; scopes: string[]; below?: true },
  (string | null)[]
>('policy', 'memory access', { route: ({ session }) => rootOf(session) });

/** A scope that the last of these sessions, which have ended, could write. The root comes first. */
export const home = message<
  { workspace: string; line: Pick<SessionFacts['session.started'], 'agent' | 'permissions' | 'authority'>[] },
  string | null
>('policy', 'memory home');

/** The few memories that bear most on a session's task. */
export const offer = message<{ caller: SessionCaller; task: string }, MemoryView[]>('memory', 'offer', {
  route: ({ caller }) => caller.workspace,
});
