import { z } from 'zod';
import { LIMITS } from '../limits.ts';
import { id, listOf, name, time, verb } from './verb.ts';

const HOUR = 3_600_000;
const decision = z.enum(['auto', 'approve', 'deny']);
const stage = z.number().describe('1 a person approves, 2 a person is told, 3 it is only recorded');

const rung = z.object({
  agent: z.string(),
  permission: z.string().describe("The rule's pattern, or the part of it that one verb has"),
  rule: z.string(),
  stage,
  approved: z.number(),
  rejected: z.number(),
  succeeded: z.number().describe('Good outcomes that a person recorded'),
  failed: z.number(),
  ready: z.boolean(),
  readiness: z.string().describe('What the next stage still needs'),
  proposal: z.string().optional().describe('The promotion that waits'),
  demotedAt: time.optional(),
});
export type Rung = z.output<typeof rung>;

export const trust = verb({
  name: 'trust',
  service: 'post-mortem',
  summary: "Show each agent's record, and its readiness for the next stage, per permission",
  examples: ['charter trust', 'charter trust clerk'],
  method: 'GET',
  path: '/v1/trust',
  callers: ['member'],
  positional: ['agent'],
  input: z.strictObject({ agent: name.optional().describe('Only this agent') }),
  output: listOf(rung),
  timeout: () => HOUR,
});

export const always = verb({
  name: 'always',
  service: 'policy',
  summary: 'Propose that an agent may always do what a waiting call needs, and nothing wider',
  examples: ['charter always apr_4k2m9x7q1c8d_m5x2k9a1f3hq7z'],
  method: 'POST',
  path: '/v1/queue/:id/always',
  callers: ['member'],
  positional: ['id'],
  input: z.strictObject({ id: id.describe('The queue item') }),
  output: z.object({
    id: z.string().describe('The proposal, which an executive decides'),
    agent: z.string(),
    permission: z.string(),
  }),
});

const shift = { from: decision, to: decision, workspace: z.string(), agent: z.string(), action: z.string() };
const already = z.literal(true).optional().describe('The current charter decides it this way too');

const planResult = z.object({
  changed: z
    .array(z.object({ id: z.string(), ...shift, permission: z.string(), at: time, already }))
    .describe('Oldest first, up to the limit'),
  actions: z.number().describe('How many were decided again'),
  total: z.number().describe('How many changed, listed or not'),
  counts: z.object({ auto: z.number(), approve: z.number(), deny: z.number() }).describe('By new decision'),
  groups: z
    .array(z.object({ ...shift, already, count: z.number(), example: z.string(), reason: z.string() }))
    .describe('The largest first'),
  unknown: z.number().describe('Left out, because a condition reads arguments that were erased'),
});
export type Plan = z.output<typeof planResult>;

const replaying = {
  limit: z.coerce
    .number()
    .int()
    .min(0)
    .max(LIMITS.planChanges)
    .default(10_000)
    .describe('The most changes to list. All are counted'),
  watch: id.optional().describe('A name to ask for its progress by'),
};

export const plan = verb({
  name: 'plan',
  service: 'post-mortem',
  summary: 'List the past actions that a charter folder would decide differently',
  examples: ['charter plan ./charter', 'charter plan ./charter --markdown'],
  method: 'POST',
  path: '/v1/plans',
  callers: ['member', 'workload'],
  bodyLimit: LIMITS.charterBytes,
  input: z.strictObject({ files: z.record(z.string(), z.string()).describe('Text by path'), ...replaying }),
  output: planResult,
  route: ({ input }) => input.watch ?? '',
  timeout: () => HOUR,
});

export const preview = verb({
  name: 'preview',
  service: 'post-mortem',
  summary: 'List the past actions that a proposal would decide differently',
  examples: ['charter preview prp_5d1c0a9e77b290be4c1f'],
  method: 'GET',
  path: '/v1/proposals/:id/plan',
  callers: ['member'],
  positional: ['id'],
  input: z.strictObject({ id: id.describe('A proposal that would change the charter'), ...replaying }),
  output: planResult,
  route: ({ input }) => input.watch ?? '',
  timeout: () => HOUR,
});
