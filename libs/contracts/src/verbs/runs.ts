import { z } from 'zod';
import { id, prose, time, verb } from './verb.ts';

const runEntry = z.object({
  at: time,
  kind: z.enum(['said', 'called', 'waiting', 'result', 'steered']),
  text: z.string().optional(),
  tool: z.string().optional(),
  data: z.unknown().optional().describe("A call's arguments, or its result"),
  on: z.string().optional().describe('What it waits for'),
  by: z.string().optional().describe('Who steered it'),
});
export type RunEntry = z.output<typeof runEntry>;

const runView = z.object({
  id: z.string(),
  agent: z.string(),
  state: z.enum(['running', 'waiting', 'done', 'failed', 'stopped']),
  steps: z.number(),
  cost: z.number().describe('Dollars that its own tokens have cost'),
  waitingOn: z.string().optional(),
  result: z.string().optional().describe('Its last words, or why it did not finish'),
  entries: z.array(runEntry),
  position: z.number().describe('Give it as `from` to read on'),
  more: z.boolean().describe('Whether there is, or may yet be, anything to read from there'),
});
export type RunView = z.output<typeof runView>;

export const follow = verb({
  name: 'follow',
  service: 'dialectic',
  summary: 'Show what a run says and does, until it ends',
  examples: ['charter follow ses_4k2m9x7q1c8d', 'charter follow ses_4k2m9x7q1c8d --wait 0'],
  method: 'GET',
  path: '/v1/runs/:id',
  callers: ['member', 'session', 'workload'],
  positional: ['id'],
  input: z.strictObject({
    id: id.describe("The run's session"),
    from: z.coerce.number().int().min(0).max(1e9).default(0).describe('The `position` of an earlier reply'),
    wait: z.coerce.number().min(0).max(20).optional().describe('Seconds to wait for something new'),
  }),
  output: runView,
  timeout: ({ input }) => (input.wait ?? 0) * 1000 + 10_000,
});

export const steer = verb({
  name: 'steer',
  service: 'dialectic',
  summary: 'Give a run a message, which it reads before its next call',
  examples: ['charter steer ses_4k2m9x7q1c8d "Leave the migrations alone"'],
  method: 'POST',
  path: '/v1/runs/:id/messages',
  callers: ['member'],
  positional: ['id', 'message'],
  confirm: true,
  input: z.strictObject({
    id: id.describe("The run's session"),
    message: prose.min(1).max(10_000).describe('What it should know or do. It grants nothing'),
  }),
  output: z.object({ id: z.string() }),
});
