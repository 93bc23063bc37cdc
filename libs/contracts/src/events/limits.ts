export interface Usage {
  limit: string;
  amount: number;
  /** The limit's period, in milliseconds. */
  per: number;
}

/** One stream for each workspace, since a limit spans sessions. Policy is its only writer. */
export interface LimitFacts {
  /** Written before the call is authorised. `claim` is the same for every repeat of one call. */
  'limit.used': { claim: string; usage: Usage[] };
}

export const LIMIT_VERSIONS: Record<keyof LimitFacts, number> = { 'limit.used': 1 };
