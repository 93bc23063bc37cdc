import { z } from 'zod';
import { REASONING_KINDS, REVIEW_RESULTS, type ReasoningKind } from '../events/reasoning.ts';
import { LIMITS } from '../limits.ts';
import { why } from './decisions.ts';
import { id, listOf, paging, prose, time, verb } from './verb.ts';
import { citations } from './work.ts';

const kind = z.enum(Object.keys(REASONING_KINDS) as [ReasoningKind, ...ReasoningKind[]]);
const date = z.string().max(100);
const cel = z.string().min(1).max(4_096);
const signalType = z.string().min(1).max(300);

const test = z.strictObject({
  on: z.union([signalType, z.array(signalType).min(1).max(20)]),
  when: cel.optional(),
  holds: cel.optional(),
});

const reasoning = z.object({
  id: z.string(),
  kind,
  state: z.string(),
  statement: z.string().optional(),
  expect: z.string().optional(),
  review: time.optional(),
  by: z.string(),
  at: time,
});
export type ReasoningView = z.output<typeof reasoning>;

export const record = verb({
  name: 'record',
  service: 'decision-queue',
  summary: 'Record a fact, assumption, bet, decision or other product of reasoning',
  examples: [
    `charter record bet "We ship in March" --test '{"on":"deploys.failed"}'`,
    'charter record decision "Freeze the API" --assume deploys-healthy --expect "No rollbacks" --review 14d',
  ],
  method: 'POST',
  path: '/v1/records',
  callers: ['member', 'session'],
  positional: ['kind', 'statement'],
  input: z.strictObject({
    kind: kind.describe('What sort of record it is'),
    statement: prose.min(1).describe('The conclusion, not the thinking that led to it'),
    basedOn: citations.describe('A record that it follows from'),
    assumes: citations.describe('An assumption or bet that it rests on'),
    contradicts: citations.describe('An assumption or bet that it breaks'),
    actions: citations.describe('An action that carries it out, or that produced the artifact'),
    supersedes: id.optional().describe('The record that it replaces'),
    tests: z.array(test).max(20).optional().describe('For an assumption or bet: {"on", "when", "holds"}'),
    expect: prose.min(1).optional().describe('For a decision: the outcome that should follow'),
    review: date.optional().describe('For a decision: when to look back, such as 2027-03-01 or 14d'),
  }),
  output: reasoning,
});

export const records = verb({
  name: 'records',
  service: 'decision-queue',
  summary: 'List reasoning records, newest first',
  examples: ['charter records', 'charter records --kind assumption'],
  method: 'GET',
  path: '/v1/records',
  callers: ['member', 'session'],
  input: z.strictObject({ kind: kind.optional().describe('Only of this kind'), ...paging }),
  output: listOf(reasoning),
});

export const review = verb({
  name: 'review',
  service: 'decision-queue',
  summary: 'Review a decision, an assumption or a bet. An agent may only escalate',
  examples: [
    'charter review dec_m5x2k9a1f3hq7z continue --next 30d',
    'charter review deploys-healthy continue',
  ],
  method: 'POST',
  path: '/v1/records/:id/reviews',
  callers: ['member', 'session'],
  positional: ['id', 'result'],
  confirm: true,
  input: z.strictObject({
    id: id.describe('The record, or the name of an assumption in the charter'),
    result: z.enum(REVIEW_RESULTS).describe('How the review ends'),
    next: date.optional().describe('For a decision that continues: when to look again'),
    reason: prose.optional().describe('What you found'),
  }),
  output: reasoning,
});

export const metrics = verb({
  name: 'metrics',
  service: 'decision-queue',
  summary: 'Show the metrics that signals have updated',
  examples: ['charter metrics'],
  method: 'GET',
  path: '/v1/metrics',
  callers: ['member', 'session'],
  input: z.strictObject({}),
  output: listOf(z.object({ name: z.string(), value: z.number(), signal: z.string(), at: time })),
});

export const impact = verb({
  ...why,
  name: 'impact',
  summary: 'Show what a signal bears on: bets, constraints, recommendations, work and actions',
  examples: ['charter impact sig_7c41e09b5a2d63f8b1e4a9d0'],
  path: '/v1/impact/:id',
});

const question = z.object({
  id: z.string(),
  state: z.enum(['waiting', 'approved', 'rejected']),
  answer: z.string().optional(),
  by: z.string().optional(),
});

const raising = {
  service: 'decision-queue',
  method: 'POST',
  callers: ['session'],
  positional: ['text'],
  input: z.strictObject({
    text: prose.min(1).describe('What the person should read'),
    basedOn: citations.describe('A record that it is about'),
  }),
  output: question,
} as const;

export const ask = verb({
  ...raising,
  name: 'ask',
  summary: 'Ask a person a question',
  examples: ['charter ask "Should the old endpoint keep working?"'],
  path: '/v1/questions',
});

export const concern = verb({
  ...raising,
  name: 'concern',
  summary: 'Raise a concern with a person',
  examples: ['charter concern "This migration drops a column that billing reads"'],
  path: '/v1/concerns',
});

export const answer = verb({
  name: 'answer',
  service: 'decision-queue',
  summary: 'Read, or wait for, the answer to a question or concern',
  examples: ['charter answer qst_m5x2k9a1f3hq7z --wait 600'],
  method: 'GET',
  path: '/v1/questions/:id',
  callers: ['member', 'session'],
  positional: ['id'],
  input: z.strictObject({
    id: id.describe('The question or concern'),
    wait: z.coerce.number().min(0).max(LIMITS.waitSeconds).default(0).describe('Seconds to wait'),
  }),
  output: question,
  timeout: ({ input }) => input.wait * 1000 + 10_000,
});
