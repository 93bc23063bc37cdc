import type { Event, Facts } from '@charter/contracts';
import type { Decider } from '@charter/event-log';

export type OutletName = Facts['notice.sent']['outlet'];
export type Posted = Facts['notice.sent']['message'];

/** How long one delivery may take. A claim outlasts it. */
export const DELIVERY_TIMEOUT = 10_000;
const FIRST_CLAIM = 15_000;
const LONGEST_CLAIM = 3_600_000;

export interface Notice {
  sent: boolean;
  message?: Posted;
  /** Claims since its last step succeeded. */
  attempts: number;
  until: number;
}

/** What one outlet has been told and has yet to hear the end of. */
export interface Told {
  open: Map<string, Notice>;
  digestedThrough?: number;
}

export type Notices = Record<OutletName, Told>;

function evolve(notices: Notices, event: Event): Notices {
  switch (event.type) {
    case 'notice.claimed': {
      const { outlet, item, until } = event.facts;
      const before = notices[outlet].open.get(item) ?? { sent: false, attempts: 0 };
      notices[outlet].open.set(item, { ...before, attempts: before.attempts + 1, until });
      break;
    }
    case 'notice.sent': {
      const { outlet, item, message } = event.facts;
      notices[outlet].open.set(item, { sent: true, message, attempts: 0, until: 0 });
      break;
    }
    case 'notice.closed': {
      const told = notices[event.facts.outlet];
      told.open.delete(event.facts.item);
      told.digestedThrough = event.facts.through ?? told.digestedThrough;
    }
  }
  return notices;
}

export const NOTICES: Decider<Notices> = {
  version: 1,
  initial: () => ({ slack: { open: new Map() }, webhook: { open: new Map() } }),
  evolve,
};

/** Each failure doubles the wait, so an outlet that is down for long fills neither the log nor its own. */
export function claimUntil(notice: Notice | undefined, now: number): number | undefined {
  if (notice && now < notice.until) return undefined;
  return now + Math.min(FIRST_CLAIM * 2 ** (notice?.attempts ?? 0), LONGEST_CLAIM);
}

export const DIGEST = 'digest';

/** `told` must have been read before `waiting`, or an item that was raised in between would look settled. */
export function arrears(
  told: Told,
  waiting: readonly string[],
  now: number,
): { raised: string[]; settled: string[] } {
  const isWaiting = new Set([...waiting, DIGEST]);
  const isFree = (item: string): boolean => claimUntil(told.open.get(item), now) !== undefined;
  return {
    raised: waiting.filter((item) => !told.open.get(item)?.sent && isFree(item)),
    settled: [...told.open.keys()].filter((item) => !isWaiting.has(item) && isFree(item)),
  };
}
