import { z } from 'zod';
import { duration, text } from './values.ts';

const threshold = z
  .strictObject({
    on: text.optional().describe('A pattern such as crm:refund:*. Every permission if left out'),
    when: text.optional().describe('A CEL condition over args and price, which is in dollars'),
  })
  .refine(({ on, when }) => on !== undefined || when !== undefined, { error: 'needs "on", "when" or both' });

const dialectic = z.strictObject({
  rounds: z
    .int()
    .min(1, 'must be at least 1')
    .max(10, 'must be at most 10')
    .default(2)
    .describe('After this many, the adjudicator must rule'),
  spend: z
    .number()
    .min(0, 'must not be negative')
    .max(1e6, 'must be at most a million')
    .default(0.5)
    .describe('Dollars, after which the adjudicator must rule'),
  deadline: duration
    .refine((length) => length <= 3_600_000, 'must be at most 1h')
    .prefault('5m')
    .describe('With no ruling by then, a person decides'),
  wait: duration
    .refine((length) => length <= 300_000, 'must be at most 5m')
    .prefault('20s')
    .describe('How long `do` waits for a ruling before it answers `pending`'),
});

const runs = z.strictObject({
  steps: z
    .int()
    .min(1, 'must be at least 1')
    .max(500, 'must be at most 500')
    .default(40)
    .describe('The most times that one run may ask its model'),
});

export const judgmentKeys = {
  runs: z.preprocess((written) => written ?? {}, runs).prefault({}),
  triage: z.array(threshold).nullish().describe('Risk thresholds: a call that meets one is challenged'),
  dialectic: z.preprocess((written) => written ?? {}, dialectic).prefault({}),
};

export type WrittenThreshold = z.output<typeof threshold>;

/** Times are in milliseconds. */
export type DialecticTerms = z.output<typeof dialectic>;
