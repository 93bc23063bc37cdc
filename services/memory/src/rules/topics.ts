import { agree, claimsOf, type Claim } from './claims.ts';
import { byAge, identityOf, type Memory } from './memory.ts';

/** Which of a scope's facts are about the same thing. It depends on their times, never on when they were stored. */
export class Topics {
  /** Oldest first. */
  private readonly facts = new Map<string, Memory[]>();
  private readonly claims = new Map<Memory, Claim[]>();

  add(fact: Memory): void {
    if (fact.type !== 'fact') return;
    const claims = claimsOf(fact.text);
    if (claims.length > 0) this.claims.set(fact, claims);
    for (const topic of this.topicsOf(fact)) {
      const facts = this.facts.get(topic);
      if (facts) facts.splice(facts.findLastIndex((other) => byAge(other, fact) < 0) + 1, 0, fact);
      else this.facts.set(topic, [fact]);
    }
  }

  remove(fact: Memory): void {
    if (fact.type !== 'fact') return;
    for (const topic of this.topicsOf(fact)) {
      const facts = this.facts.get(topic) ?? [];
      facts.splice(facts.lastIndexOf(fact), 1);
      if (facts.length === 0) this.facts.delete(topic);
    }
    this.claims.delete(fact);
  }

  /** The newest fact about the same thing, if it says otherwise. Two different keys mean two different things. */
  contradictorOf(fact: Memory): Memory | undefined {
    if (fact.type !== 'fact') return undefined;
    const { key } = fact;
    const rivals: Memory[] = [];
    const keyed = key === undefined ? undefined : this.newest(`key: ${key}`, fact);
    if (keyed && identityOf(keyed) !== identityOf(fact)) rivals.push(keyed);
    for (const { topic, value } of this.claims.get(fact) ?? []) {
      const comparable = [
        this.newest(topic, fact),
        key === undefined && this.newest(`keyed: ${topic}`, fact),
      ];
      const newest = comparable
        .filter((other) => !!other)
        .sort(byAge)
        .at(-1);
      const said = newest && this.claims.get(newest)?.find((claim) => claim.topic === topic);
      if (said && !agree(said.value, value)) rivals.push(newest);
    }
    return rivals.sort(byAge).at(-1);
  }

  private newest(topic: string, than: Memory): Memory | undefined {
    const newest = this.facts.get(topic)?.at(-1);
    return newest && byAge(newest, than) > 0 ? newest : undefined;
  }

  private topicsOf(fact: Memory): string[] {
    const topics = (this.claims.get(fact) ?? []).map(({ topic }) => topic);
    return fact.key === undefined
      ? topics
      : [`key: ${fact.key}`, ...topics.map((topic) => `keyed: ${topic}`)];
  }
}
