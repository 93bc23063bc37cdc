/** Something that a ruling can cite. */
export interface Clause {
  /** `value:NAME`, `value:DOMAIN.NAME`, `heuristic:NAME` or `axiom:AGENT.NAME`. */
  id: string;
  text: string;
  /** Such as `VALUES.md:12`. */
  source: string;
}

/** A file as a prompt carries it: whole, with each clause's id put before the clause. */
export interface Document {
  file: string;
  text: string;
  /** In the order written, which for values is their rank. */
  clauses: Clause[];
}

/** From the mildest to the strictest. */
export const EFFECTS = ['challenge', 'approve', 'deny'] as const;
export type Effect = (typeof EFFECTS)[number];

/** Every list that is given must hold. An action may be `crm:*`. */
export interface Scope {
  workspaces?: string[];
  agents?: string[];
  domains?: string[];
  actions?: string[];
}

export interface Heuristic extends Clause {
  /** Higher wins. 0 unless written. */
  priority: number;
  scope: Scope;
  /** CEL. It always comes with an effect. */
  match?: string;
  effect?: Effect;
  /** Where it was learnt: a record's id, or a few words. */
  provenance?: string;
  /** Offsets into the text of HEURISTICS.md, from its first character to just past its last. */
  range: [start: number, end: number];
}

export interface Persona {
  soul?: Document;
  identity?: Document;
}

export interface Skill extends Document {
  description?: string;
}

/** Plain JSON, as the log records it. */
export interface Constitution {
  values?: Document;
  domains: Record<string, Document>;
  heuristics: Heuristic[];
  /** Whatever HEURISTICS.md says outside its heuristics. */
  heuristicNotes: string;
  /** The most that heuristics may take of one prompt. */
  heuristicTokens: number;
  personas: Record<string, Persona>;
  skills: Record<string, Skill>;
}

export interface Fault {
  file: string;
  line: number;
  message: string;
  suggestion?: string;
}

export const HEURISTICS_FILE = 'HEURISTICS.md';
export const DEFAULT_HEURISTIC_TOKENS = 2_000;

export function named<Value>(table: Readonly<Record<string, Value>>, name: string): Value | undefined {
  return Object.hasOwn(table, name) ? table[name] : undefined;
}
