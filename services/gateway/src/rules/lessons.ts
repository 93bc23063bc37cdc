import type { Event } from '@charter/contracts';

const LESSONS_PER_ACTION = 32;
const RECENT_INTENTS = 1_000;
/** How long after a find an action may begin, and still be taken as its answer. */
const WINDOW = 10 * 60_000;

/** A workspace's lessons, without their words. */
export interface Lessons {
  /** The revisions of each action's latest lessons. A list is replaced, never changed. */
  byAction: Map<string, number[]>;
  /** The latest finds that have taught, so that two replicas do not both answer one. */
  answered: Set<string>;
}

/** What a lesson says, and the content key that it is erased with. */
export interface Words {
  text: string;
  key: string;
}

export function noLessons(): Lessons {
  return { byAction: new Map(), answered: new Set() };
}

export function evolveLessons(lessons: Lessons, event: Event): Lessons {
  if (event.type !== 'intent.taught') return lessons;
  const { byAction, answered } = lessons;
  const { action, intent } = event.facts;
  byAction.set(action, [...(byAction.get(action) ?? []), event.revision].slice(-LESSONS_PER_ACTION));
  answered.add(intent);
  for (const oldest of answered) {
    if (answered.size <= RECENT_INTENTS) break;
    answered.delete(oldest);
  }
  return lessons;
}

export type Intent = Event<'intent.stated'> & { answered?: true };

export interface Success {
  id: string;
  action: string;
  began: number;
}

/** The find that an action answers: the latest that offered it, or else the very last. Each is answered once. */
export function intentBehind(finds: readonly Intent[], { action, began }: Success): Intent | undefined {
  const before = finds.filter(({ at }) => at <= began && began < at + WINDOW);
  const offering = before.findLast(({ facts, answered }) => !answered && facts.offered.includes(action));
  return offering ?? before.slice(-1).find(({ answered }) => !answered);
}
