import type { Occasion } from '@charter/constitution';
import { derivedFrom, kindOf } from '@charter/contracts';

/** One action, as a heuristic's match would have seen it. */
export interface Deed extends Occasion {
  action: string;
  /** Left out for an imported one. */
  id?: string;
  /** It was denied, rejected or never approved, so it had no effect. */
  stopped?: boolean;
  /** It did not run unasked. */
  waited?: true;
  /** The id of the rule that decided it. */
  rule?: string;
}

/** Whatever an outcome was recorded about. */
export interface Unit {
  about: string;
  ok: boolean;
  /** Units that share one are not independent, so they are held out together. */
  group: string;
}

export interface Run extends Unit {
  deeds: Deed[];
  /** Why its last action did not succeed, if it did not. */
  fault?: string;
}

/** Lets other work run. Long loops await it often. */
export type Breathe = () => Promise<void> | undefined;

export function isImported({ about }: Pick<Unit, 'about'>): boolean {
  return kindOf(about) === 'imp';
}

const TRANSIENT = /answered (408|425|429|502|503|504)\b|gave no answer|^Nothing was sent|timed out/;

/** The other system was away or overloaded. No rule about the action would have helped. */
export function isTransient({ fault }: Pick<Run, 'fault'>): boolean {
  return fault !== undefined && TRANSIENT.test(fault);
}

/**
 * Deals groups into two halves with like shares of failures. Each pair is dealt by a fixed coin, so a run stays
 * in its half as history grows, and no rhythm in the history lines up with the deal.
 */
export function halves<T extends Unit>(runs: readonly T[]): { found: T[]; heldOut: T[] } {
  const dealt = { found: [] as T[], heldOut: [] as T[] };
  const seen = [0, 0];
  for (const group of Map.groupBy(runs, (run) => run.group).values()) {
    const stratum = Number(group.filter(({ ok }) => ok).length * 2 > group.length);
    const place = seen[stratum]!++;
    const coin = parseInt(derivedFrom(1, stratum, place >> 1), 16);
    dealt[(coin + place) % 2 === 0 ? 'found' : 'heldOut'].push(...group);
  }
  return dealt;
}
