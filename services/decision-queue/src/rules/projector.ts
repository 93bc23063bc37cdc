import type { Event } from '@charter/contracts';
import type { Changes } from '@charter/read-models';

/** Turns one event into changes to the read models. It decides nothing and has no other effect. */
export type Projector = (event: Event, changes: Changes) => void | Promise<void>;

/** Runs projectors in order, with no promise unless one of them has to read. */
export function inTurn(projectors: readonly Projector[]): Projector {
  return function apply(event, changes, from = 0): void | Promise<void> {
    for (let at = from; at < projectors.length; at++) {
      const reading = projectors[at]?.(event, changes);
      if (reading) return reading.then(() => apply(event, changes, at + 1));
    }
  };
}
