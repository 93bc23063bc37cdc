import { personaOf } from './clauses.ts';
import { type Constitution, HEURISTICS_FILE, named } from './constitution.ts';
import { fingerprint } from './page.ts';
import type { Briefing } from './prompt.ts';

const hashes = new WeakMap<object, string>();

/** A hash of each file that an agent's prompt is made from, for its session to record. */
export function versionsFor(
  constitution: Constitution,
  { agent, domains = [], skills = [] }: Briefing,
): Record<string, string> {
  const { soul, identity } = agent === undefined ? {} : personaOf(constitution, agent);
  const { heuristics, heuristicNotes } = constitution;
  const versions: Record<string, string> = {};
  const record = (file: string, source: object, text: () => string): void => {
    if (!hashes.has(source)) hashes.set(source, fingerprint(text()));
    versions[file] = hashes.get(source)!;
  };
  const documents = [
    constitution.values,
    ...domains.map((domain) => named(constitution.domains, domain)),
    soul,
    identity,
    ...skills.map((skill) => named(constitution.skills, skill)),
  ];
  for (const each of documents) if (each) record(each.file, each, () => each.text);
  if (heuristics.length > 0)
    record(HEURISTICS_FILE, heuristics, () => JSON.stringify([heuristicNotes, heuristics]));
  return versions;
}
