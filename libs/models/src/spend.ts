import type { Model } from '@charter/charter';
import { tokensIn } from '@charter/constitution';
import { Problem, type Micros } from '@charter/contracts';

export interface Spend {
  inputTokens: number;
  outputTokens: number;
  cost: Micros;
}

export const NO_SPEND: Spend = { inputTokens: 0, outputTokens: 0, cost: 0 };

/** A provider reports its own counts, and a negative one must not refill a budget. */
function count(reported: number | undefined): number {
  return Math.max(0, Math.round(reported ?? 0));
}

export function spendOf(
  { price }: Model,
  usage: { inputTokens?: number; outputTokens?: number } = {},
): Spend {
  const inputTokens = count(usage.inputTokens);
  const outputTokens = count(usage.outputTokens);
  return {
    inputTokens,
    outputTokens,
    cost: Math.ceil(inputTokens * price.input + outputTokens * price.output),
  };
}

/** What a call may cost, by an estimate of what is sent and the longest answer allowed. */
export function worstCost({ price, maxTokens }: Model, sent: unknown): Micros {
  return tokensIn(JSON.stringify(sent)) * price.input + maxTokens * price.output;
}

/** A model gave no usable answer. Nonsense is still paid for, so it carries what was spent. */
export class ModelFailure extends Problem {
  readonly failure: 'timeout' | 'unavailable' | 'nonsense';
  readonly spend: Spend;

  constructor(failure: ModelFailure['failure'], detail: string, spend: Spend = NO_SPEND) {
    super('upstream', detail);
    this.failure = failure;
    this.spend = spend;
  }
}
