import { z } from 'zod';
import { listOf, paging, verb } from './verb.ts';

export const usage = verb({
  name: 'usage',
  service: 'decision-queue',
  summary: 'Report what was spent, by workspace, agent or session',
  examples: ['charter usage', 'charter usage --by session --month 2027-01'],
  method: 'GET',
  path: '/v1/usage',
  callers: ['member'],
  input: z.strictObject({
    by: z.enum(['workspace', 'agent', 'session']).default('agent').describe('What each row is'),
    month: z
      .string()
      .regex(/^\d{4}-(0[1-9]|1[0-2])$/, 'must look like 2027-01')
      .optional()
      .describe('Only this month, in UTC'),
    ...paging,
  }),
  output: listOf(
    z.object({
      workspace: z.string(),
      agent: z.string().optional(),
      session: z.string().optional(),
      spent: z.number().describe("In dollars, less refunds. A session's leaves out its descendants'"),
    }),
  ).extend({
    spent: z
      .object({
        workspace: z.number(),
        organisation: z.number().optional().describe('Left out if it covers a workspace that is not yours'),
      })
      .describe('Totals, in dollars'),
  }),
});
