import { type Clause, type Constitution, type Document, named, type Persona } from './constitution.ts';
import { readSoul } from './principles.ts';
import { ROLE_SOULS } from './roles.ts';

const builtIn = new Map<string, Document>();

/** What the folder wrote for an agent. One of the standard roles that has no soul there gets ours. */
export function personaOf(constitution: Constitution, agent: string): Persona {
  const written = named(constitution.personas, agent);
  const standard = written?.soul ? undefined : named(ROLE_SOULS, agent);
  if (standard === undefined) return written ?? {};
  if (!builtIn.has(agent)) builtIn.set(agent, readSoul(`built-in/${agent}/SOUL.md`, standard, agent, []));
  return { ...written, soul: builtIn.get(agent) };
}

const indexes = new WeakMap<Constitution, Map<string, Clause>>();

/** Every value, heuristic and axiom, by id. */
export function clausesOf(constitution: Constitution): ReadonlyMap<string, Clause> {
  let index = indexes.get(constitution);
  if (!index) {
    const agents = new Set([...Object.keys(constitution.personas), ...Object.keys(ROLE_SOULS)]);
    const clauses = [
      ...[constitution.values, ...Object.values(constitution.domains)].flatMap((each) => each?.clauses ?? []),
      ...constitution.heuristics,
      ...[...agents].flatMap((agent) => personaOf(constitution, agent).soul?.clauses ?? []),
    ];
    indexes.set(constitution, (index = new Map(clauses.map((clause) => [clause.id, clause]))));
  }
  return index;
}

/** Finds a clause by its id, with or without the kind in front. */
export function findClause(constitution: Constitution, id: string): Clause | undefined {
  const clauses = clausesOf(constitution);
  return ['', 'value:', 'heuristic:', 'axiom:']
    .map((kind) => clauses.get(kind + id.toLowerCase()))
    .find(Boolean);
}
