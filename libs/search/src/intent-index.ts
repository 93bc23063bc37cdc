import { Leaders } from './leaders.ts';
import { featuresOf, Regression, type Example } from './regression.ts';
import { queryOf, termsOf, type Query } from './terms.ts';
import { TextIndex, type Tuning } from './text-index.ts';

const TUNING: Tuning = { saturation: 2, lengthPenalty: 0.5 };
/** The best few matches lend to the entries that resemble them, as one of those is often what was meant. */
const FEEDBACK = { leaders: 3, terms: 100, own: 0.3 };
/** In examples. */
const DESCRIPTION_WORTH = 2;
const BREADTH = { priorPairs: 5, sensitivity: 10, least: 0.6 };

/**
 * An entry that is wanted for many different things matches each of them weakly, so its scores are raised. One with
 * few examples is taken to be about average, which is 1.
 */
function breadthsOf(within: { pairs: number; sum: number }[]): number[] {
  const { priorPairs, sensitivity, least } = BREADTH;
  const usual =
    within.reduce((all, { sum }) => all + sum, 0) / within.reduce((all, { pairs }) => all + pairs, 0);
  return within.map(({ pairs, sum }) => {
    const likeness = (sum + priorPairs * usual) / (pairs + priorPairs);
    return Math.max(least, Math.sqrt((1 + sensitivity * usual) / (1 + sensitivity * likeness)));
  });
}

/** Entries that each have a description, and examples of what people said when they wanted it. */
export class IntentIndex {
  private readonly index = new TextIndex();
  private readonly terms: string[][] = [];
  private readonly examples: Example[][] = [];
  private fitted: { regression: Regression; breadths: number[] } | undefined;

  /** Replaces whatever the slot held. */
  set(slot: number, description: string, examples: readonly string[]): void {
    const previous = this.terms[slot];
    if (previous) this.index.remove(slot, previous);
    const terms = [...termsOf(description), ...examples.flatMap((example) => [...queryOf(example).keys()])];
    this.index.add(slot, (this.terms[slot] = terms.sort()));
    this.examples[slot] = [description, ...examples].map((text, at) => {
      return { slot, features: featuresOf(text), worth: at === 0 ? DESCRIPTION_WORTH : 1 };
    });
    this.fitted = undefined;
  }

  /** For each slot, with 0 where nothing matches. */
  score(intent: string): Float32Array {
    const matches = this.matchWithFeedback(intent);
    if (this.examples.every(({ length }) => length === 1)) return matches;
    if (!this.fitted) {
      const regression = new Regression(this.examples.flat(), matches.length);
      this.fitted = { regression, breadths: breadthsOf(regression.likenessWithin()) };
    }
    const { regression, breadths } = this.fitted;
    const learnt = regression.score(intent);
    const scale = matches.reduce((a, b) => Math.max(a, b)) / learnt.reduce((a, b) => Math.max(a, b), 1e-9);
    return matches.map(
      (score, slot) => score && (score + Math.max(-score / 2, scale * learnt[slot]!)) * breadths[slot]!,
    );
  }

  private matchWithFeedback(intent: string): Float32Array {
    const direct = this.match(queryOf(intent));
    const leaders = new Leaders<number>(FEEDBACK.leaders);
    direct.forEach((score, slot) => leaders.offer(slot, score));
    const scores = direct.slice();
    for (const { item: leader, score } of leaders.ranked) {
      const alike = this.match(this.gistOf(leader));
      direct.forEach((matched, slot) => {
        const likeness = slot === leader ? FEEDBACK.own : Math.min(1, alike[slot]! / alike[leader]!);
        if (matched > 0) scores[slot]! += likeness * score;
      });
    }
    return scores;
  }

  private match(query: Query): Float32Array {
    return TextIndex.score([this.index], query, TUNING)[0]!;
  }

  /** An entry's most frequent terms, as a query. */
  private gistOf(slot: number): Query {
    const counts = [...Map.groupBy(this.terms[slot]!, (term) => term)].sort(
      (a, b) => b[1].length - a[1].length,
    );
    return new Map(
      counts
        .slice(0, FEEDBACK.terms)
        .map(([term, { length }]) => [term, length / (length + TUNING.saturation)]),
    );
  }
}
