import { z } from 'zod';
import { flag, listOf, verb } from './verb.ts';

export const models = verb({
  name: 'models',
  service: 'dialectic',
  summary: 'List the models and the roles that use them',
  examples: ['charter models', 'charter models --check'],
  method: 'GET',
  path: '/v1/models',
  callers: ['member'],
  input: z.strictObject({
    check: flag.optional().describe('Send each one a short request, which is paid for'),
  }),
  output: listOf(
    z.object({
      model: z.string(),
      provider: z.string(),
      roles: z.array(z.string()),
      check: z.string().optional().describe('`ok`, or what went wrong'),
    }),
  ),
  timeout: () => 70_000,
});
