import type { Event, Usage } from '@charter/contracts';

/** A period is kept as this many slices, so a tally's size does not depend on how many calls it has counted. */
const SLICES = 512;
/** Longer than any repeat can race with the call that it repeats. */
const CLAIM_MEMORY = 60_000;

/** One workspace's limits stream, folded. */
export interface Tallies {
  /** For each limit, what was used in each slice of time, oldest first. */
  used: Map<string, { until: number; amount: number }[]>;
  /** When each recent claim was counted against each limit, oldest first. */
  claims: Map<string, number>;
}

export function initialTallies(): Tallies {
  return { used: new Map(), claims: new Map() };
}

export function evolveTallies(tallies: Tallies, event: Event): Tallies {
  if (event.type !== 'limit.used') return tallies;
  for (const [claim, at] of tallies.claims) {
    if (at > event.at - CLAIM_MEMORY) break;
    tallies.claims.delete(claim);
  }
  for (const { limit, amount, per } of event.facts.usage) {
    const slices = (tallies.used.get(limit) ?? []).filter(({ until }) => until > event.at);
    // Rounding up means that a call is counted for slightly longer than the period, never shorter.
    const width = Math.ceil(per / SLICES);
    const until = Math.ceil(event.at / width) * width + per;
    const last = slices.at(-1);
    if (last && last.until >= until) last.amount += amount;
    else slices.push({ until, amount });
    tallies.used.set(limit, slices);
    tallies.claims.set(`${event.facts.claim} ${limit}`, event.at);
  }
  return tallies;
}

export function isCounted(tallies: Tallies, claim: string, { limit }: Usage, now: number): boolean {
  return (tallies.claims.get(`${claim} ${limit}`) ?? -Infinity) > now - CLAIM_MEMORY;
}

/** What the limit's period would hold with this usage added. */
export function totalWith(tallies: Tallies, { limit, amount }: Usage, now: number): number {
  const slices = tallies.used.get(limit) ?? [];
  const total = slices.reduce((sum, slice) => (slice.until > now ? sum + slice.amount : sum), amount);
  // Twelve digits hide binary rounding, so that 0.1 + 0.2 fits a limit of 0.3.
  return Number(total.toPrecision(12));
}

export function fits(tallies: Tallies, usage: Usage, max: number, now: number): boolean {
  return totalWith(tallies, usage, now) <= max;
}
