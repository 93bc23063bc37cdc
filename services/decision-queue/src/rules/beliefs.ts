import {
  attribute,
  kindOf,
  Problem,
  requireManager,
  type Attribution,
  type Caller,
  type Draft,
  type Event,
  type ReviewResult,
} from '@charter/contracts';
import { byQueue } from './lane.ts';

/** The kinds of record that evidence can break, and that other things can rest on. */
export const BELIEFS = ['assumption', 'bet'];

/** The stream of one reasoning record. An assumption in the charter has one too, with no first event. */
export interface Loop {
  /** How many times it has broken. */
  episode: number;
  broken: boolean;
  reliedOn: boolean;
  escalated: boolean;
  reconsidered: boolean;
  /** The revision of its last review. */
  reviewed: number;
  /** For a decision: its next review, how long it was given, and whether the queue has been told. */
  review?: { at: number; interval: number; due: boolean };
  /** The `Finding` of each piece of evidence. */
  closed: Map<string, unknown>;
}

export type Finding = Pick<Event<'belief.tested'>['facts'], 'holds' | 'episode' | 'material'>;

export function recordStreamOf(id: string): string {
  return `record-${id}`;
}

export function isBelief(id: string): boolean {
  return kindOf(id) === 'asm' || kindOf(id) === 'bet';
}

/** Whether it is an assumption from the charter, which outlives any review. */
export function isDeclared(id: string): boolean {
  return kindOf(id) === 'asm' && id.includes(':');
}

export function initialLoop(): Loop {
  const flags = { broken: false, reliedOn: false, escalated: false, reconsidered: false };
  return { episode: 0, ...flags, reviewed: -1, closed: new Map() };
}

export function evolveLoop(loop: Loop, event: Event): Loop {
  const reviewOn = (at: number | undefined): Loop['review'] =>
    at === undefined ? undefined : { at, interval: at - event.at, due: false };
  switch (event.type) {
    case 'reasoning.recorded':
      return { ...loop, review: reviewOn(event.facts.reviewAt) };
    case 'belief.relied-on':
      return { ...loop, reliedOn: true };
    case 'belief.tested': {
      const { evidence, holds, episode, material } = event.facts;
      loop.closed.set(evidence, { holds, episode, material } satisfies Finding);
      return { ...loop, episode, broken: loop.broken || !holds };
    }
    case 'review.due':
      return { ...loop, review: loop.review && { ...loop.review, due: true } };
    case 'review.held': {
      const { result, episode, next } = event.facts;
      const reviewed = { ...loop, reviewed: event.revision, escalated: result === 'escalate' };
      if (result === 'escalate') return { ...reviewed, review: loop.review && { ...loop.review, due: true } };
      const reconsidered = result === 'reconsider';
      const broken = reconsidered && episode !== undefined;
      return { ...reviewed, reconsidered, broken, episode: episode ?? 0, review: reviewOn(next) };
    }
    default:
      return loop;
  }
}

/** Evidence against a belief that is already broken joins the same episode, and so the same queue item. */
export function decideTest(
  loop: Loop,
  workspace: string,
  { id, evidence, holds }: { id: string; evidence: string; holds: boolean },
): Draft<'belief.tested'> {
  const episode = holds || loop.broken ? loop.episode : loop.episode + 1;
  const material = loop.reliedOn || isDeclared(id) || kindOf(id) === 'bet';
  const facts = { id, evidence, holds, episode, material };
  return { type: 'belief.tested', by: byQueue(workspace), causes: [evidence], facts };
}

export function decideReliance(loop: Loop, id: string, by: Attribution): Draft[] {
  if (loop.broken)
    throw new Problem(
      'conflict',
      `${id} is broken, so nothing new can rest on it. \`charter why ${id}\` shows what broke it.`,
    );
  return loop.reliedOn ? [] : [{ type: 'belief.relied-on', by, facts: { id } }];
}

export function decideDue({ review }: Loop, workspace: string, id: string, now: number): Draft[] {
  if (!review || review.due || review.at > now) return [];
  return [{ type: 'review.due', by: byQueue(workspace), facts: { id, reviewAt: review.at } }];
}

export interface Review {
  caller: Caller;
  id: string;
  result: ReviewResult;
  next?: number;
  reason?: string;
  /** Whether the decision's outcome is known. Until it is, a decision that continues is looked at again. */
  settled: boolean;
}

export function decideReview(loop: Loop, review: Review, now: number): Draft<'review.held'> {
  const { caller, id, result, reason } = review;
  if (result !== 'escalate') requireManager(caller, 'end a review in continue or reconsider');
  if (loop.reconsidered && !isDeclared(id))
    throw new Problem('conflict', `${id} has been reconsidered, which is final. Record a new one.`);
  if (loop.escalated && result === 'escalate')
    throw new Problem('conflict', `${id} is already with an executive.`);
  if (loop.escalated && (caller.kind !== 'member' || caller.tier !== 'executive'))
    throw new Problem('forbidden', `${id} has been escalated, so only an executive may review it.`);
  const continues = result === 'continue' && !isBelief(id);
  if (review.next !== undefined && !continues)
    throw new Problem('invalid', 'Only a decision that continues has a next review.');

  const again = loop.review && !review.settled ? now + loop.review.interval : undefined;
  const breaks = result === 'reconsider' && !loop.broken;
  const facts = {
    id,
    result,
    episode: isBelief(id) ? loop.episode + Number(breaks) : undefined,
    next: continues ? (review.next ?? again) : undefined,
  };
  return {
    type: 'review.held',
    by: attribute(caller),
    content: reason === undefined ? undefined : { reason },
    facts,
  };
}
