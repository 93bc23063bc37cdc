import type { Authority } from './session.ts';

export type WorkEnd = 'done' | 'failed' | 'superseded' | 'cancelled';

/** What work that an agent suggested may do, until a person takes it up. */
export const SUGGESTED: Authority = { execution: 'observe', attention: 'inform', priority_effect: 'none' };

/**
 * All the work of one trigger shares a stream, so its revisions settle races over concurrency and superseding.
 * The decision queue is the only writer.
 */
export interface WorkFacts {
  /** Alone in the stream `work-ID`, so that one item's task can be erased. */
  'work.described': { id: string };
  /** Its causes are its signal, or what a suggestion was based on. */
  'work.opened': {
    id: string;
    /** Left out for work that an agent suggested. */
    trigger?: string;
    signal?: string;
    charter?: number;
    subject: string;
    agent?: string;
    authority: Authority;
    priority: number;
    /** How far an agent may move it from that priority. */
    shift: number;
    concurrency?: number;
    /** When its signal happened, if the source said. */
    asOf?: number;
    /** How many items on this subject have each followed closely on the work before. */
    round: number;
  };
  /** Its agent may now be started. It can repeat, and the work may be gone by the time that it is read. */
  'work.ready': { id: string; trigger: string; agent: string };
  /** Nobody may take it up until a person has looked. */
  'work.held': { id: string; reason: string };
  'work.resumed': { id: string };
  'work.taken': { id: string; session: string; authority: Authority };
  /** Its session stopped with no outcome. */
  'work.released': { id: string };
  /** `session` is the one that held it. */
  'work.closed': { id: string; state: WorkEnd; session?: string };
  'priority.changed': { id: string; priority: number; proposal?: string };
  'priority.proposed': { id: string; proposal: string; from: number; priority: number; agent: string };
  'priority.dropped': { id: string; proposal: string };
  /** The trigger could not make the work item `id` from a signal. */
  'trigger.failed': { id: string; trigger: string; signal: string; reason: string };

  /** In the stream `outcome-ABOUT`. A later one about the same thing replaces an earlier one. */
  'outcome.recorded': {
    id: string;
    /** An action, a session, a work item or a decision. */
    about: string;
    ok: boolean;
    /** Whether a person said so. Otherwise an agent or its harness reported on itself. */
    byPerson: boolean;
    /** Who did the thing, and the work that it was part of. */
    session?: string;
    agent?: string;
    work?: string;
    /** For an action: of the event that decided it, in its session's stream. */
    revision?: number;
  };
}

export interface WorkContent {
  'work.described': { task: string };
  'priority.changed': { reason: string };
  'priority.proposed': { reason: string };
  'outcome.recorded': { note: string };
}

export const WORK_VERSIONS: Record<keyof WorkFacts, number> = {
  'work.described': 1,
  'work.opened': 1,
  'work.ready': 1,
  'work.held': 1,
  'work.resumed': 1,
  'work.taken': 1,
  'work.released': 1,
  'work.closed': 1,
  'priority.changed': 1,
  'priority.proposed': 1,
  'priority.dropped': 1,
  'trigger.failed': 1,
  'outcome.recorded': 1,
};
