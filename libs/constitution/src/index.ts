export { clausesOf, findClause, personaOf } from './clauses.ts';
export type * from './constitution.ts';
export { DEFAULT_HEURISTIC_TOKENS, EFFECTS, HEURISTICS_FILE } from './constitution.ts';
export { parseConstitution } from './parse.ts';
export { assemblePrompt, type Briefing, type Layer, type Prompt } from './prompt.ts';
export { ROLE_SOULS } from './roles.ts';
export { tokensIn } from './selection.ts';
