import type { Drift, DriftChange } from '@charter/contracts';
import type { Clause, Constitution, Document, Heuristic } from './constitution.ts';
import { HEURISTICS_FILE } from './constitution.ts';
import { wordsIn } from './page.ts';

/** Two clauses that share this much are one clause reworded, even though its derived id has changed. */
const ALIKE = 0.6;
const MOST_PAIRS = 100_000;

type Words = Map<string, number>;

function wordsOf(text: string): Words {
  const words: Words = new Map();
  for (const word of wordsIn(text)) words.set(word, (words.get(word) ?? 0) + 1);
  return words;
}

/** The share of the longer text's words that both have. */
function likeness(one: Words, other: Words): number {
  const size = (words: Words): number => words.values().reduce((sum, count) => sum + count, 0);
  const shared = one.entries().reduce((sum, [word, count]) => sum + Math.min(count, other.get(word) ?? 0), 0);
  return shared / (Math.max(size(one), size(other)) || 1);
}

/** For each later clause that is not new, the earlier one. */
function pair(before: readonly Clause[], after: readonly Clause[]): Map<Clause, Clause> {
  const left = new Map(before.map((clause) => [clause.id, clause]));
  const pairs = new Map<Clause, Clause>();
  for (const clause of after) {
    if (left.has(clause.id)) pairs.set(clause, left.get(clause.id)!);
    left.delete(clause.id);
  }
  const fresh = after.filter((clause) => !pairs.has(clause));
  if (fresh.length * left.size > MOST_PAIRS) return pairs;
  const gone = new Map(left.values().map((clause) => [clause, wordsOf(clause.text)]));
  for (const clause of fresh) {
    const words = wordsOf(clause.text);
    let [best, most]: [Clause | undefined, number] = [undefined, ALIKE];
    for (const [earlier, its] of gone) {
      const score = likeness(words, its);
      if (score >= most) [best, most] = [earlier, score];
    }
    if (best && gone.delete(best)) pairs.set(clause, best);
  }
  return pairs;
}

function termsOf(clause: Clause): Record<string, string> {
  if (!('priority' in clause)) return {};
  const { priority, scope, match = 'none', effect = 'none' } = clause as Heuristic;
  const scopes = Object.entries(scope).map(
    ([kind, names]: [string, string[]]) => `${kind} ${names.join(', ')}`,
  );
  return { priority: String(priority), scope: scopes.sort().join('; ') || 'everywhere', match, effect };
}

function changesIn(
  kind: DriftChange['kind'],
  before: readonly Clause[],
  after: readonly Clause[],
): DriftChange[] {
  const pairs = pair(before, after);
  const kept = new Set(pairs.values());
  const keptBefore = before.filter((clause) => kept.has(clause));
  const keptAfter = after.filter((clause) => pairs.has(clause));
  const changes = after.flatMap((clause): DriftChange[] => {
    const { id, text } = clause;
    const earlier = pairs.get(clause);
    const rank = kind === 'value' ? after.indexOf(clause) + 1 : undefined;
    const now = termsOf(clause);
    if (!earlier) {
      const notes = [
        rank && `rank ${rank}`,
        now.effect !== undefined && now.effect !== 'none' && `${now.effect} when ${now.match}`,
      ];
      return [
        { kind, id, change: 'added', after: text, notes: notes.filter((note) => typeof note === 'string') },
      ];
    }
    const then = termsOf(earlier);
    // A value that is only pushed down by a new one has not changed places with any other.
    const moved = rank && keptBefore.indexOf(earlier) !== keptAfter.indexOf(clause);
    const notes = [
      ...(moved ? [`rank ${before.indexOf(earlier) + 1} → ${rank}`] : []),
      ...(earlier.id === id ? [] : [`id ${earlier.id} → ${id}`]),
      ...Object.keys(now).flatMap((term) =>
        now[term] === then[term] ? [] : `${term} ${then[term]} → ${now[term]}`,
      ),
    ];
    const was = earlier.id === id ? undefined : earlier.id;
    if (earlier.text !== text)
      return [{ kind, id, was, change: 'changed', before: earlier.text, after: text, notes }];
    return notes.length > 0 ? [{ kind, id, was, change: moved ? 'moved' : 'changed', notes }] : [];
  });
  const removed = before.filter((clause) => !kept.has(clause));
  return [
    ...changes,
    ...removed.map(({ id, text }): DriftChange => ({ kind, id, change: 'removed', before: text, notes: [] })),
  ];
}

/** What became of each value, heuristic and axiom. Clauses are compared within their file. */
export function clauseChanges(before: readonly Clause[], after: readonly Clause[]): DriftChange[] {
  const byFile = (clauses: readonly Clause[]): Map<string, Clause[]> =>
    Map.groupBy(clauses, ({ source }) => source.split(':')[0]!);
  const [then, now] = [byFile(before), byFile(after)];
  return [...new Set([...now.keys(), ...then.keys()])].flatMap((file) => {
    const kind = file === HEURISTICS_FILE ? 'heuristic' : file.endsWith('VALUES.md') ? 'value' : 'axiom';
    return changesIn(kind, then.get(file) ?? [], now.get(file) ?? []);
  });
}

function documentsOf({
  values,
  domains,
  heuristics,
  heuristicNotes,
  personas,
  skills,
}: Constitution): Map<string, Document> {
  const text = [
    heuristicNotes,
    ...heuristics.map((each) => [each.text, ...Object.values(termsOf(each))].join(' ')),
  ]
    .join('\n')
    .trim();
  const documents = [
    values,
    ...Object.values(domains),
    text === '' ? undefined : { file: HEURISTICS_FILE, text, clauses: heuristics },
    ...Object.values(personas).flatMap(({ soul, identity }) => [soul, identity]),
    ...Object.values(skills),
  ];
  return new Map(documents.filter((each) => each !== undefined).map((each) => [each.file, each]));
}

/** The net change between two versions, however many small steps it was made in. */
export function driftBetween(before: Constitution, after: Constitution): Pick<Drift, 'files' | 'changes'> {
  const [then, now] = [documentsOf(before), documentsOf(after)];
  const drift: Pick<Drift, 'files' | 'changes'> = { files: [], changes: [] };
  const prose = (document?: Document): Words =>
    wordsOf(document?.text.replace(/\[(value|axiom):[\w.-]+\]/g, '') ?? '');
  for (const file of new Set([...now.keys(), ...then.keys()])) {
    const [old, current] = [then.get(file), now.get(file)];
    const changes = clauseChanges(old?.clauses ?? [], current?.clauses ?? []);
    if (changes.length === 0 && old?.text === current?.text) continue;
    const wordsChanged = Math.ceil(100 * (1 - likeness(prose(old), prose(current))));
    drift.files.push({ file, change: !old ? 'added' : current ? 'changed' : 'removed', wordsChanged });
    drift.changes.push(...changes);
  }
  return drift;
}
