import type { Promotion } from './trust.ts';

/** A heuristic as HEURISTICS.md will hold it. */
export interface Lesson {
  id?: string;
  text: string;
  priority?: number;
  scope?: { workspaces?: string[]; agents?: string[]; domains?: string[]; actions?: string[] };
  match?: string;
  effect?: 'challenge' | 'approve' | 'deny';
  provenance?: string;
}

/** One change to the charter folder. `was` is a digest of the heuristic that it was drawn up against. */
export type Edit =
  | { op: 'add'; heuristic: Lesson }
  | { op: 'replace'; id: string; was: string; heuristic: Lesson }
  | { op: 'remove'; id: string; was: string }
  | Promotion
  /** A unified diff of any one file, charter.yaml included. */
  | { op: 'patch'; file: string; patch: string };

export interface CharterChange {
  edits: Edit[];
}

/** What a person agrees to when they let one heuristic be suspended. */
export interface ExperimentTerms {
  heuristic: string;
  /** A digest of the heuristic. Once that changes, nothing is suspended. */
  was: string;
  /** Left out, sessions of any agent in the workspace may take part. */
  agent?: string;
  /** The most root sessions that take part. Half are the control group. */
  sample: number;
  /** Milliseconds. */
  lasts: number;
  /** How many failures without the heuristic stop it. */
  harm: number;
}

export type Arm = 'trial' | 'control';
export type ExperimentEnd = 'harm' | 'complete' | 'time' | 'stopped';

export const POST_MORTEM_FINDINGS = ['proposed', 'known', 'transient', 'no-rule'] as const;
export type PostMortemFinding = (typeof POST_MORTEM_FINDINGS)[number];
export type PostMortemTrigger = 'failure' | 'assumption' | 'rejections' | 'request';

export interface ImportedCall {
  action: string;
  args: Record<string, unknown>;
}

export interface LearningFacts {
  /** These three are in the control stream, where policy writes them. */
  'experiment.started': ExperimentTerms & { id: string; until: number };
  'experiment.enrolled': { id: string; session: string; arm: Arm };
  'experiment.ended': { id: string; why: ExperimentEnd };

  /** Alone in its stream. Its causes are the records that it rests on. */
  'postmortem.concluded': {
    id: string;
    trigger: PostMortemTrigger;
    about?: string;
    finding: PostMortemFinding;
    proposal?: string;
    /** The heuristic that already covers it. */
    heuristic?: string;
    model?: string;
    /** Micros. */
    cost?: number;
  };
  /** Alone in its stream. It is history to test rules on, and never authority or track record. */
  'run.imported': { id: string; ok: boolean; agent: string; task?: string; calls: number };
  /** Alone in its stream: the gardener, the scientist and the auditor have made the round that fell due then. */
  'round.made': { due: number };
}

export interface LearningContent {
  'postmortem.concluded': { rootCause: string };
  'run.imported': { calls: ImportedCall[] };
}

export const LEARNING_VERSIONS: Record<keyof LearningFacts, number> = {
  'experiment.started': 1,
  'experiment.enrolled': 1,
  'experiment.ended': 1,
  'postmortem.concluded': 1,
  'run.imported': 1,
  'round.made': 1,
};
