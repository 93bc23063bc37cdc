import { z } from 'zod';
import { name, verb } from './verb.ts';

const counts = z.object({
  alone: z.number().describe('Actions that ran with no person asked'),
  asked: z.number().describe('Actions that went to a person'),
  denied: z.number(),
  failed: z.number().describe('Actions that ran and failed'),
  approved: z.number(),
  rejected: z.number(),
  secondsToApproval: z.number().nullable().describe('The mean, over those approved'),
  spent: z.number().describe('In dollars, less refunds'),
});
export type Counts = z.output<typeof counts>;

export const statistics = verb({
  name: 'statistics',
  service: 'decision-queue',
  summary: 'Count, day by day, the actions that ran alone, went to a person or were denied',
  examples: ['charter statistics', 'charter statistics --agent assistant --days 7'],
  method: 'GET',
  path: '/v1/statistics',
  callers: ['member'],
  input: z.strictObject({
    days: z.coerce.number().int().min(1).max(366).default(30).describe('How many days, ending today'),
    agent: name.optional().describe('Only this agent'),
  }),
  output: z.object({
    items: z.array(counts.extend({ day: z.string().describe('In UTC') })).describe('The oldest first'),
    total: counts,
  }),
});
