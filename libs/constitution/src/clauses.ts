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

/** The values in their order, the heuristics, and the axioms of the souls that the folder has. */
export function writtenClauses({ values, domains, heuristics, personas }: Constitution): Clause[] {
  const souls = Object.values(personas).map(({ soul }) => soul);
  const documents = [values, ...Object.values(domains), { clauses: heuristics }, ...souls];
  return documents.flatMap((each): Clause[] => each?.clauses ?? []);
}

const indexes = new WeakMap<Constitution, Map<string, Clause>>();

/** Every value, heuristic and axiom, by id. */
export function clausesOf(constitution: Constitution): ReadonlyMap<string, Clause> {
  let index = indexes.get(constitution);
  if (!index) {
    const standard = Object.keys(ROLE_SOULS).flatMap(
      (role) => personaOf(constitution, role).soul?.clauses ?? [],
    );
    const clauses = [...writtenClauses(constitution), ...standard];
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
