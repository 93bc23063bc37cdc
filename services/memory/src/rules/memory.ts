import { hash } from 'node:crypto';
import type { MemoryType, MemoryView } from '@charter/contracts';

/** How many trials the confidence that a procedure was given is worth. */
const PRIOR_TRIALS = 4;
/** Each repeat removes this share of the remaining doubt. */
const REINFORCEMENT = 0.1;
const SUREST_BY_REPEATS = 0.99;

export interface Memory {
  readonly id: string;
  readonly type: MemoryType;
  readonly scope: string;
  /** Its place in its scope, in the order of writing. */
  readonly slot: number;
  readonly storedAt: number;
  readonly session: string | undefined;
  readonly author: string;
  text: string;
  key: string | undefined;
  at: number;
  confidence: number;
  times: number;
  /** Whether a procedure worked, by who tried it. */
  trials?: Map<string, boolean>;
}

/** The same for a repeat, whatever its letter case, spacing and full stop. */
export function identityOf({ type, key, text }: Pick<Memory, 'type' | 'key' | 'text'>): string {
  const plain = text
    .normalize('NFC')
    .toLowerCase()
    .split(/\s+/)
    .join(' ')
    .trim()
    .replace(/[.!。]$/, '');
  return hash('sha256', JSON.stringify([type, key, plain]), 'base64url').slice(0, 22);
}

export function reinforced(held: number, given: number): number {
  const raised = Math.min(SUREST_BY_REPEATS, held + (1 - held) * REINFORCEMENT);
  return Math.max(held, given, raised);
}

function successes({ trials }: Memory): number {
  return trials?.values().reduce((count, ok) => count + Number(ok), 0) ?? 0;
}

export function confidenceOf(memory: Memory): number {
  const { confidence, trials } = memory;
  return trials ? (confidence * PRIOR_TRIALS + successes(memory)) / (PRIOR_TRIALS + trials.size) : confidence;
}

export function viewOf(memory: Memory, contradictedBy: Memory | undefined): MemoryView {
  const { id, type, text, scope, key, at, session, author, times, trials } = memory;
  return {
    id,
    type,
    content: text,
    scope,
    key,
    at: new Date(at).toISOString(),
    confidence: Math.round(confidenceOf(memory) * 1000) / 1000,
    stale: !!contradictedBy,
    contradictedBy: contradictedBy?.id,
    session,
    author,
    times,
    ...(trials && { worked: successes(memory), failed: trials.size - successes(memory) }),
  };
}

/** Above 0 if the first is newer. Of two with the same time, the one written later is. */
export function byAge(one: Memory, other: Memory): number {
  return one.at - other.at || one.slot - other.slot;
}
