import { z } from 'zod';
import { listOf, time, verb } from './verb.ts';

export const integrations = verb({
  name: 'integrations',
  service: 'gateway',
  summary: "List this workspace's integrations: who connected each, its health and its secrets",
  examples: ['charter integrations'],
  method: 'GET',
  path: '/v1/integrations',
  callers: ['member', 'session'],
  input: z.strictObject({}),
  output: listOf(
    z.object({
      name: z.string(),
      kind: z.string(),
      shared: z.boolean().describe('Whether the whole organisation has it'),
      health: z.enum(['ok', 'untried', 'failing', 'unreviewed', 'down', 'no-secret']),
      detail: z.string().optional(),
      actions: z.number().optional(),
      secrets: z.record(z.string(), z.enum(['set', 'missing'])),
      connectedBy: z.string().optional(),
      connectedAt: time.optional(),
      changedBy: z.string().optional().describe('Who last changed its definition, if anyone has'),
      changedAt: time.optional(),
    }),
  ),
});
