import { z } from 'zod';
import { trust } from './trust.ts';
import { duration } from './values.ts';

const learning = z.strictObject({
  every: duration
    .refine((length) => length >= 1_000, 'must be at least 1s')
    .prefault('24h')
    .describe('How often the gardener, the scientist and the auditor make their round'),
  idle: duration.prefault('90d').describe('A heuristic that has not fired for this long may be retired'),
  genuineness: z
    .number()
    .min(0, 'must not be negative')
    .max(1, 'must be at most 1')
    .default(0.2)
    .describe('Below this ratio, the auditor reports the critic'),
});

export const learningKeys = {
  review: z
    .enum(['queue', 'git'])
    .default('queue')
    .describe('With git, accepting a proposal yields a patch, and only apply changes anything'),
  learning: z.preprocess((written) => written ?? {}, learning).prefault({}),
  trust,
};

/** Times are in milliseconds. */
export type LearningTerms = z.output<typeof learning>;
