import { z } from 'zod';
import type { Caller } from '../caller.ts';
import { rootOf } from '../ids.ts';
import { LIMITS } from '../limits.ts';
import { id, moment, name, prose, time, verb } from './verb.ts';

const point = z.object({
  kind: z.string(),
  objection: z.string().optional().describe('The objection that it raises or answers'),
  text: z.string(),
  cites: z.array(z.string()),
});

const deliberationView = z.object({
  id: z.string(),
  kind: z.enum(['challenge', 'question', 'dispute']),
  at: time,
  about: z.string().optional().describe('The challenged action'),
  finding: z.enum(['deliberating', 'proceed', 'stop', 'unsure', 'failed', 'settled', 'escalated', 'decided']),
  prevails: z.string().optional().describe('The party that won a dispute'),
  decidedBy: z.string().optional().describe('The executive who ended a dispute'),
  failure: z.string().optional().describe('Why no ruling came'),
  closedBy: z.enum(['agreement', 'rounds', 'spend']).optional(),
  ruling: z.string().optional(),
  objections: z.array(z.string()).describe('Those that still stand'),
  dissent: z.array(z.string()).describe('The case of whoever lost'),
  fates: z.record(z.string(), z.string()).describe('How each objection ended'),
  cited: z.array(z.object({ id: z.string(), kind: z.string(), title: z.string() })),
  cost: z.number().describe('In dollars'),
  turns: z.array(
    z.object({
      speaker: z.string(),
      party: z.string().optional(),
      round: z.number(),
      model: z.string(),
      points: z.array(point),
    }),
  ),
});
export type DeliberationView = z.output<typeof deliberationView>;

function waiting(usual: number): z.ZodDefault<z.ZodCoercedNumber> {
  return z.coerce
    .number()
    .min(0)
    .max(LIMITS.waitSeconds)
    .default(usual)
    .describe('Seconds to wait for the ruling');
}

const hearing = {
  service: 'dialectic',
  callers: ['member', 'session'],
  output: deliberationView,
  route: ({ caller }: { caller: Caller }) => (caller.kind === 'session' ? rootOf(caller.session) : ''),
  timeout: ({ input }: { input: { wait: number } }) => (input.wait + 30) * 1000,
} as const;

const question = prose.trim().min(1, 'must not be empty');

export const deliberate = verb({
  ...hearing,
  name: 'deliberate',
  summary: 'Have a planner and a critic argue over a plan, and an adjudicator rule on it',
  examples: ['charter deliberate "Should we drop the old orders table tonight?"'],
  method: 'POST',
  path: '/v1/deliberations',
  positional: ['question'],
  input: z.strictObject({
    question: question.describe('The plan, with what is known about it'),
    agent: name.optional().describe("Whose domain and heuristics apply. A session's are its own"),
    wait: waiting(300),
  }),
});

export const dispute = verb({
  ...hearing,
  name: 'dispute',
  summary:
    "Have a conflict between two domains, or a soul and the values, settled by the organisation's values",
  examples: ['charter dispute "Launch on Friday, or wait for the audit?" --between sales --between security'],
  method: 'POST',
  path: '/v1/disputes',
  positional: ['question'],
  input: z.strictObject({
    question: question.describe('What they disagree about'),
    between: z.array(name).length(2, 'must name two parties').describe('A domain, an agent, or `values`'),
    wait: waiting(300),
  }),
});

export const deliberation = verb({
  ...hearing,
  name: 'deliberation',
  summary: 'Show a deliberation turn by turn, with its ruling and dissent',
  examples: ['charter deliberation act_4k2m9x7q1c8d_m5x2k9a1f3hq7z'],
  method: 'GET',
  path: '/v1/deliberations/:id',
  positional: ['id'],
  input: z.strictObject({
    id: id.describe('The deliberation, or the challenged action or its queue item'),
    wait: waiting(0),
  }),
});

export const triage = verb({
  name: 'triage',
  service: 'decision-queue',
  summary: 'Report what triage sent where, and what it missed',
  examples: ['charter triage', 'charter triage --since 30d'],
  method: 'GET',
  path: '/v1/triage',
  callers: ['member'],
  input: z.strictObject({ since: moment.default('7d') }),
  output: z.object({
    since: time,
    routes: z.array(
      z.object({
        route: z.enum(['fast', 'cleared', 'objected', 'unjudged', 'approval', 'denied']),
        actions: z.number(),
        ok: z.number().describe('Those whose recorded outcome is good'),
        failed: z.number().describe('Those whose recorded outcome is bad'),
      }),
    ),
    grounds: z.array(
      z.object({
        id: z.string(),
        text: z.string(),
        challenged: z.number(),
        cleared: z.number(),
        objected: z.number(),
        rejected: z.number().describe('A person turned it down'),
        overridden: z.number().describe('A person approved it over the objection'),
        missed: z.number().describe('It was cleared, and turned out badly'),
      }),
    ),
    missed: z
      .array(
        z.object({
          id: z.string(),
          at: time,
          route: z.string(),
          agent: z.string(),
          action: z.string().optional(),
        }),
      )
      .describe('The latest 100 that no person saw and that turned out badly'),
  }),
});
