export const MEMORY_TYPES = ['fact', 'episode', 'procedure'] as const;
export type MemoryType = (typeof MEMORY_TYPES)[number];

export interface MemoryFacts {
  /** In the stream of its scope. The content is sealed under a key of its own, named by `id`. */
  'memory.stored': {
    id: string;
    type: MemoryType;
    scope: string;
    /** When it was true or happened. */
    at: number;
    confidence: number;
    session?: string;
    /** For the episode that a session left: the only agent whose sessions may read it, or empty if none may. */
    agent?: string;
  };
  /** The same thing was remembered again. */
  'memory.reinforced': { id: string; at: number; confidence: number };
  'memory.corrected': { id: string; confidence: number };
  /** A procedure worked or failed. A later trial `by` the same session or record replaces an earlier one. */
  'memory.tried': { id: string; ok: boolean; by: string };
  'memory.forgotten': { id: string };
  /** In the stream `recalls-ROOT`. Names each memory the first time that a session is given it. */
  'memory.recalled': { session: string; memories: string[] };
  /** In the stream `episode-SESSION`, so that a session's episode goes to one scope, once. */
  'episode.placed': { session: string; scope: string; agent: string };

  /** In the stream `intents-ROOT`. `offered` is the actions that `find` gave. */
  'intent.stated': { id: string; session: string; offered: string[] };
  /** In the stream `lessons-WORKSPACE`. `intent` is the id of the find, and the cause is the action's. */
  'intent.taught': { intent: string; action: string };
}

export interface MemoryContent {
  'memory.stored': { text: string; key?: string };
  'memory.corrected': { text: string; key?: string };
  /** These two are sealed under the key of the session that asked, and are erased with it. */
  'intent.stated': { text: string };
  'intent.taught': { text: string };
}

export const MEMORY_VERSIONS: Record<keyof MemoryFacts, number> = {
  'memory.stored': 1,
  'memory.reinforced': 1,
  'memory.corrected': 1,
  'memory.tried': 1,
  'memory.forgotten': 1,
  'memory.recalled': 1,
  'episode.placed': 1,
  'intent.stated': 1,
  'intent.taught': 1,
};
