import { conjunctsOf, digestOf, EFFECTS, type Heuristic } from '@charter/constitution';
import type { Backtest, Edit } from '@charter/contracts';
import { termsOf } from '@charter/search';
import { difference } from './statistics.ts';

/** A change that the gardener would make. */
export interface Pruning {
  reason: 'duplicate' | 'contradiction' | 'idle' | 'unpredictive';
  summary: string;
  /** The one that goes is first. */
  heuristics: Heuristic[];
  edits: Edit[];
}

/** The share of their words that two prose heuristics must have in common to be about the same thing. */
const ALIKE = 0.8;
const NEGATION = /\b(?:never|not|no)\b|n['’]t\b/gi;
/** Flagged runs must be shown to fail at most this much more often than the rest. */
const NEGLIGIBLE = 0.1;
const LEAST_FLAGGED = 20;

interface Parsed {
  heuristic: Heuristic;
  /** Only those with the same key are compared. */
  key: string;
  terms: Set<string>;
  /** What it says to do: its effect, or for prose which of its clauses are negated. */
  stance: string;
}

function parse(heuristic: Heuristic): Parsed {
  const { text, match, effect, scope } = heuristic;
  const where = [scope.workspaces, scope.agents, scope.domains, scope.actions].map((names) =>
    names?.toSorted(),
  );
  const rule = text.split(/\bbecause\b/i)[0]!;
  const [condition = '', ...instruction] = rule.split(/\b(always|never)\b/i);
  const negations = (words: string): number => words.match(NEGATION)?.length ?? 0;
  const about = match
    ? conjunctsOf(match)
    : [rule.match(/\d+/g), instruction.length > 0 && negations(condition)];
  return {
    heuristic,
    key: JSON.stringify([where, match !== undefined, about]),
    terms: new Set(termsOf(rule.replace(NEGATION, '').replace(/\balways\b/gi, ''))),
    stance: effect ?? (negations(instruction.join('') || condition) > 0 ? 'never' : 'always'),
  };
}

function areAlike(one: Parsed, other: Parsed): boolean {
  if (one.heuristic.match !== undefined) return true;
  return one.terms.intersection(other.terms).size / one.terms.union(other.terms).size >= ALIKE;
}

function removal(heuristic: Heuristic): Edit {
  return { op: 'remove', id: heuristic.id, was: digestOf(heuristic) };
}

function merge(kept: Heuristic, dropped: Heuristic): Pruning {
  const { id, text, priority, scope, match, effect } = kept;
  const provenance = [kept.provenance, `merged with ${dropped.id}`, dropped.provenance]
    .filter(Boolean)
    .join('; ');
  const heuristic = { id, text, priority, scope, match, effect, provenance };
  return {
    reason: 'duplicate',
    summary: `Merge ${dropped.id} into ${id}, which says the same`,
    heuristics: [dropped, kept],
    edits: [{ op: 'replace', id, was: digestOf(kept), heuristic }, removal(dropped)],
  };
}

/** Of two that say the same or the opposite, the one that already prevails stays: by priority, then the stricter. */
export function overlapsIn(heuristics: readonly Heuristic[]): Pruning[] {
  const strictness = ({ stance, heuristic }: Parsed): number =>
    heuristic.effect ? EFFECTS.indexOf(heuristic.effect) : Number(stance === 'never');
  const ranked = heuristics
    .map(parse)
    .sort(
      (one, other) =>
        other.heuristic.priority - one.heuristic.priority || strictness(other) - strictness(one),
    );
  const found: Pruning[] = [];
  for (const group of Map.groupBy(ranked, ({ key }) => key).values()) {
    const kept: Parsed[] = [];
    for (const next of group) {
      const twin = kept.find((one) => areAlike(one, next));
      if (!twin) kept.push(next);
      else if (twin.stance === next.stance) found.push(merge(twin.heuristic, next.heuristic));
      else {
        const [loser, winner] = [next.heuristic, twin.heuristic];
        const summary = `Retire ${loser.id} (${next.stance}), which contradicts ${winner.id} (${twin.stance})`;
        found.push({
          reason: 'contradiction',
          summary,
          heuristics: [loser, winner],
          edits: [removal(loser)],
        });
      }
    }
  }
  return found;
}

export function retirement(heuristic: Heuristic, reason: Pruning['reason'], because: string): Pruning {
  return {
    reason,
    summary: `Retire ${heuristic.id}, ${because}`,
    heuristics: [heuristic],
    edits: [removal(heuristic)],
  };
}

/**
 * `ran` is of the actions that ran, and `tried` includes those that were stopped. A rule that stops the harm
 * leaves none to see, so only an experiment can judge one that stops much.
 */
export function failsToPredict({ failures, successes }: Backtest, tried: Backtest): boolean {
  const flagged = { total: failures.flagged + successes.flagged, flagged: failures.flagged };
  const rest = {
    total: failures.total + successes.total - flagged.total,
    flagged: failures.total - failures.flagged,
  };
  const [low, high] = difference(flagged, rest);
  const unseen = 1 - flagged.total / (tried.failures.flagged + tried.successes.flagged);
  return flagged.total >= LEAST_FLAGGED && unseen < NEGLIGIBLE && low <= 0 && high < NEGLIGIBLE;
}
