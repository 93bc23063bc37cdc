import { compileCondition, parsePattern, split } from '@charter/permissions';
import { attempt, idOf } from './rules.ts';
import type { WrittenThreshold } from './schema/judgment.ts';
import type { Source } from './source.ts';
import type { Vocabulary } from './vocabulary.ts';

export const THRESHOLD_VARIABLES = ['args', 'price'];

export interface Threshold {
  id: string;
  /** Its pattern, in each way that this workspace's actions spell it. */
  patterns: string[];
  when?: string;
  text: string;
}

/** Resolves the charter's risk thresholds for each workspace in which they could match. */
export class Thresholds {
  private readonly source: Source;
  private readonly sound: (WrittenThreshold & { index: number })[];
  private readonly misses = new Map<number, { cause: string; advice?: string } | undefined>();

  constructor(source: Source, written: WrittenThreshold[] | null | undefined) {
    this.source = source;
    this.sound = (written ?? []).flatMap(({ on, when }, index) => {
      if (when) attempt(source, ['triage', index, 'when'], () => compileCondition(when, THRESHOLD_VARIABLES));
      return !on || attempt(source, ['triage', index, 'on'], () => parsePattern(on))
        ? [{ on, when, index }]
        : [];
    });
  }

  within(vocabulary: Vocabulary): Threshold[] {
    return this.sound.flatMap(({ on, when, index }) => {
      const pattern = vocabulary.spell(on ?? '*:*:*');
      const miss = vocabulary.whyNever(split(pattern), false);
      if (!miss || !this.misses.has(index)) this.misses.set(index, miss);
      if (miss) return [];
      const text = [on, when].filter(Boolean).join(' when ');
      const patterns = [pattern, ...vocabulary.respellings(pattern)];
      return [{ id: idOf('thr', [on, when]), patterns, when, text }];
    });
  }

  /** Call it after `within` has seen every workspace. */
  checkUsed(): void {
    for (const [index, miss] of this.misses) {
      if (miss)
        this.source.fault(['triage', index, 'on'], `This can never match: ${miss.cause}.`, miss.advice);
    }
  }
}
