import type { Micros } from '../money.ts';

/** `failed` is the model's or a limit's doing, and `stopped` means that the session was over first. */
export type RunEnd = 'done' | 'failed' | 'stopped';

/** A tool call as the model asked for it. Nothing has checked its name or input. */
export interface RunCall {
  name: string;
  input: unknown;
}

/** In the stream `run-SESSION`, whose only writer is the dialectic. Calls are answered in the order asked. */
export interface RunFacts {
  /** `startedAt` is the revision of the event that started its session. */
  'run.opened': { session: string; agent: string; parent?: string; work?: string; startedAt: number };
  'run.briefed': { session: string };
  /** One answer of the model. `heard` is how many of people's messages it had been given. */
  'run.stepped': {
    session: string;
    model: string;
    inputTokens: number;
    outputTokens: number;
    cost: Micros;
    calls: number;
    heard: number;
    truncated?: true;
  };
  /** The next call is about to be sent. */
  'run.calling': { session: string };
  /** The call's answer depends on an action, a request for a permission, or a child's run. */
  'run.waiting': { session: string; on: string };
  'run.answered': { session: string };
  'run.steered': { session: string };
  'run.finished': { session: string; end: RunEnd };
  /** Its session has been ended, or left to what it still has waiting. */
  'run.closed': { session: string };
  /** In the session's stream, where policy writes it. It replaces the token that the run had before. */
  'run.admitted': { session: string; tokenHash: string };
}

export interface RunContent {
  'run.briefed': { status: unknown };
  'run.stepped': { text: string; calls: RunCall[] };
  'run.answered': { tool: string; result: unknown };
  'run.steered': { message: string };
  'run.finished': { result: string };
}

export const RUN_VERSIONS: Record<keyof RunFacts, number> = {
  'run.opened': 1,
  'run.briefed': 1,
  'run.stepped': 1,
  'run.calling': 1,
  'run.waiting': 1,
  'run.answered': 1,
  'run.steered': 1,
  'run.finished': 1,
  'run.closed': 1,
  'run.admitted': 1,
};
