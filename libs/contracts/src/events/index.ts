import type { Attribution } from '../caller.ts';
import { AMENDMENT_VERSIONS, type AmendmentContent, type AmendmentFacts } from './amendments.ts';
import { CHALLENGE_VERSIONS, type ChallengeContent, type ChallengeFacts } from './challenges.ts';
import { CONTROL_VERSIONS, type ControlContent, type ControlFacts } from './control.ts';
import { DELIBERATION_VERSIONS, type DeliberationContent, type DeliberationFacts } from './deliberations.ts';
import { ERASURE_VERSIONS, type ErasureFacts } from './erasure.ts';
import { LEARNING_VERSIONS, type LearningContent, type LearningFacts } from './learning.ts';
import { LIMIT_VERSIONS, type LimitFacts } from './limits.ts';
import { MEMORY_VERSIONS, type MemoryContent, type MemoryFacts } from './memory.ts';
import { NOTICE_VERSIONS, type NoticeFacts } from './notices.ts';
import { REACTION_VERSIONS, type ReactionFacts } from './reactions.ts';
import { REASONING_VERSIONS, type ReasoningContent, type ReasoningFacts } from './reasoning.ts';
import { RUN_VERSIONS, type RunContent, type RunFacts } from './runs.ts';
import { SESSION_VERSIONS, type SessionContent, type SessionFacts } from './session.ts';
import { SIGNAL_VERSIONS, type SignalContent, type SignalFacts } from './signals.ts';
import { TRUST_VERSIONS, type TrustFacts } from './trust.ts';
import { WORK_VERSIONS, type WorkContent, type WorkFacts } from './work.ts';

/** The permanent part of each type of event. Deciders fold nothing else. */
export interface Facts
  extends
    ControlFacts,
    SessionFacts,
    LimitFacts,
    NoticeFacts,
    ReactionFacts,
    ErasureFacts,
    SignalFacts,
    WorkFacts,
    MemoryFacts,
    LearningFacts,
    TrustFacts,
    ReasoningFacts,
    ChallengeFacts,
    DeliberationFacts,
    RunFacts,
    AmendmentFacts {}

/** The erasable part, for the types that have one. */
export interface Contents
  extends
    ControlContent,
    SessionContent,
    SignalContent,
    WorkContent,
    MemoryContent,
    LearningContent,
    ReasoningContent,
    ChallengeContent,
    DeliberationContent,
    RunContent,
    AmendmentContent {}

export type EventType = keyof Facts;
export type ContentOf<Type extends EventType> = Type extends keyof Contents ? Contents[Type] : never;

/** The schema version that each type is written with. A reader fails on any type or version not listed. */
export const EVENT_VERSIONS: Record<EventType, number> = {
  ...CONTROL_VERSIONS,
  ...SESSION_VERSIONS,
  ...LIMIT_VERSIONS,
  ...NOTICE_VERSIONS,
  ...REACTION_VERSIONS,
  ...ERASURE_VERSIONS,
  ...SIGNAL_VERSIONS,
  ...WORK_VERSIONS,
  ...MEMORY_VERSIONS,
  ...LEARNING_VERSIONS,
  ...TRUST_VERSIONS,
  ...CHALLENGE_VERSIONS,
  ...DELIBERATION_VERSIONS,
  ...RUN_VERSIONS,
  ...AMENDMENT_VERSIONS,
  ...REASONING_VERSIONS,
};

/** An event that a rule wants recorded. */
export type Draft<Type extends EventType = EventType> = {
  [T in Type]: { type: T; by: Attribution; facts: Facts[T]; content?: ContentOf<T>; causes?: string[] };
}[Type];

export interface Envelope extends Attribution {
  id: string;
  stream: string;
  revision: number;
  v: number;
  /** Milliseconds since the epoch: the time that the rule decided with. */
  at: number;
  /** Ids of the records that led to this one. */
  causes?: string[];
  /** A W3C `traceparent`. */
  trace?: string;
  /** The hash of the stream's previous event. */
  previous: string | null;
  /** Which key encrypts the content, and the salted hash that commits to it. */
  sealed?: { key: string; digest: string };
}

export type Event<Type extends EventType = EventType> = {
  [T in Type]: Envelope & { type: T; facts: Facts[T] };
}[Type];
