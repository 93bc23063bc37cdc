import { compileCondition, compileValue, type Condition, type Formula } from './condition.ts';
import { includes, type Parts, split } from './pattern.ts';
import type { Rule } from './rule.ts';
import { Trie } from './trie.ts';

/** A rule made ready for judging. */
export interface Entry {
  readonly rule: Rule;
  readonly parts: Parts;
  readonly when: Condition | undefined;
  readonly sum: Formula | undefined;
}

export type Profile = Trie<Entry>;
export type Filter = Trie<Parts>;

/** One session. A chain lists them from the root down to the one that acts. */
export interface Link {
  /** For the root, all that it holds. For a child, a ceiling. */
  profile?: Profile;
  /** What was named at spawn. A root without one keeps its whole profile; a child without one has nothing. */
  filter?: Filter;
  /** Approved requests, which serve this session alone. */
  granted?: readonly Rule[];
}

/** Parses at first use, since most rules of a large charter are never met. What will not parse is doubt. */
function lazily<Result>(
  source: string | undefined,
  compile: (source: string) => (context: object) => Result,
): ((context: object) => Result | undefined) | undefined {
  if (source === undefined) return undefined;
  let compiled: ((context: object) => Result | undefined) | undefined;
  return (context) => {
    try {
      compiled ??= compile(source);
    } catch {
      compiled = () => undefined;
    }
    return compiled(context);
  };
}

export function entryOf(rule: Rule): Entry {
  return {
    rule,
    parts: split(rule.pattern),
    when: lazily(rule.when, compileCondition),
    sum: lazily(rule.limit?.sum, compileValue),
  };
}

export function compileProfile(rules: readonly Rule[]): Profile {
  const profile: Profile = new Trie();
  for (const entry of rules.map(entryOf)) profile.add(entry.parts, entry, entry.rule.mode === 'deny');
  return profile;
}

export function compileFilter(patterns: readonly string[]): Filter {
  const filter: Filter = new Trie();
  for (const parts of patterns.map(split)) filter.add(parts, parts);
  return filter;
}

export function byId(one: Entry, other: Entry): number {
  return one.rule.id < other.rule.id ? -1 : Number(one.rule.id > other.rule.id);
}

/** A strict subset, or the same pattern with a `when` where the other has none. */
export function isNarrower(one: Entry, other: Entry): boolean {
  if (one === other || !includes(other.parts, one.parts)) return false;
  return !includes(one.parts, other.parts) || (one.when !== undefined && other.when === undefined);
}

/** An approved request stands in for a plain `approve` of the same or a wider pattern, and for nothing else. */
export function isOverridden(entry: Entry, request: Parts): boolean {
  return entry.rule.mode === 'approve' && entry.when === undefined && includes(entry.parts, request);
}
