export interface ReactionFacts {
  /** Alone in the stream `reaction-NAME`: the id of an event up to which that reaction has done its work. */
  'reaction.reached': { event: string };
}

export const REACTION_VERSIONS: Record<keyof ReactionFacts, number> = { 'reaction.reached': 1 };
