import { z } from 'zod';
import type { Caller } from '../caller.ts';
import { MEMORY_TYPES } from '../events/memory.ts';
import { LIMITS } from '../limits.ts';
import { ACTION_TYPES } from './actions.ts';
import { flag, id, listOf, moment, name, paging, prose, time, verb } from './verb.ts';

const EXAMPLE = 'mem_5d1c0a9e77b290be4c1f_m5x2k9a1f3hq7z';

const type = z.enum(MEMORY_TYPES);
const content = prose.regex(/\S/, 'must not be blank');
const scope = z.string().min(1).max(500);
const confidence = z.number().min(0).max(1);
const most = z.number().int().min(1).max(LIMITS.pageSize).default(10).describe('The most results');

export const memoryView = z.object({
  id: z.string(),
  type,
  content: z.string(),
  scope: z.string(),
  key: z.string().optional(),
  at: time,
  confidence: z.number(),
  stale: z.boolean(),
  contradictedBy: z.string().optional().describe('The newer fact about the same thing'),
  session: z.string().optional().describe('The session that wrote it'),
  author: z.string().describe('The member or workload that it was written by, or for'),
  times: z.number().describe('How often it was remembered'),
  worked: z.number().optional(),
  failed: z.number().optional(),
});
export type MemoryView = z.output<typeof memoryView>;

/** A replica holds the scopes that it has been asked about, so a workspace keeps to one. */
const common = {
  service: 'memory',
  route: ({ caller }: { caller: Caller }) => caller.workspace,
  timeout: () => 120_000,
} as const;

export const remember = verb({
  ...common,
  name: 'remember',
  summary: 'Keep a fact, an episode or a procedure for later sessions',
  examples: [
    'charter remember "Deploy target is Vercel" --scope project/acme/api',
    'charter remember "Run e2e tests before deploy" --type procedure --scope project/acme/api',
  ],
  method: 'POST',
  path: '/v1/memories',
  callers: ['member', 'session'],
  positional: ['content'],
  input: z.strictObject({
    content: content.describe('One statement, in plain words'),
    scope: scope.describe('A path such as project/acme/api. It needs memory:write:SCOPE'),
    type: type.default('fact').describe('A fact can go stale, an episode happened, a procedure says how'),
    confidence: confidence.optional().describe('From 0 to 1 (default 0.8, and 1 for an episode)'),
    key: name.optional().describe('What a fact is about. A newer fact with this key supersedes it'),
    at: moment.optional().describe('When it was true or happened, such as 2027-01-31 or 2w (default now)'),
  }),
  output: z.object({
    id: z.string(),
    reinforced: z.literal(true).optional().describe('It was known already'),
  }),
});

export const recall = verb({
  ...common,
  name: 'recall',
  summary: 'Search the memories that you may read',
  examples: ['charter recall "deployment process"', 'charter recall "flaky tests" --scope project/acme'],
  method: 'POST',
  path: '/v1/recall',
  callers: ['member', 'session'],
  positional: ['query'],
  input: z.strictObject({
    query: prose.min(1).describe('What you want to know, in plain words'),
    scope: scope.optional().describe('Only this scope and those below it'),
    type: type.optional().describe('Only this type'),
    limit: most,
  }),
  output: listOf(memoryView),
});

export const memories = verb({
  ...common,
  name: 'memories',
  summary: 'List memories, the latest written first',
  examples: ['charter memories --scope project/acme', 'charter memories --stale'],
  method: 'GET',
  path: '/v1/memories',
  callers: ['member', 'session'],
  input: z.strictObject({
    scope: scope.optional().describe('Only this scope and those below it'),
    type: type.optional().describe('Only this type'),
    stale: flag.optional().describe('Only stale facts'),
    ...paging,
  }),
  output: listOf(memoryView),
});

const one = { ...common, positional: ['id'] } as const;
const memoryId = id.describe('The memory');

export const showMemory = verb({
  ...one,
  name: 'memory show',
  summary: 'Show one memory in full',
  examples: [`charter memory show ${EXAMPLE}`],
  method: 'GET',
  path: '/v1/memories/:id',
  callers: ['member', 'session'],
  input: z.strictObject({ id: memoryId }),
  output: memoryView,
});

export const tried = verb({
  ...one,
  name: 'memory tried',
  summary: 'Say whether a procedure worked, which moves its confidence',
  examples: [`charter memory tried ${EXAMPLE} --worked`, `charter memory tried ${EXAMPLE} --not-worked`],
  method: 'POST',
  path: '/v1/memories/:id/trials',
  callers: ['member', 'session'],
  input: z.strictObject({ id: memoryId, worked: z.boolean().describe('Whether it worked') }),
  output: memoryView,
});

export const correct = verb({
  ...one,
  name: 'correct',
  summary: 'Change the wording or confidence of a fact or a procedure',
  examples: [`charter correct ${EXAMPLE} --content "Deploy target is Fly"`],
  method: 'PUT',
  path: '/v1/memories/:id',
  callers: ['member'],
  input: z.strictObject({
    id: memoryId,
    content: content.optional().describe('The right wording'),
    confidence: confidence.optional().describe('From 0 to 1'),
    key: name.optional().describe('What the fact is about'),
  }),
  output: memoryView,
});

export const forget = verb({
  ...one,
  name: 'forget',
  summary: 'Erase a memory for good, from the log and every index',
  examples: [`charter forget ${EXAMPLE}`],
  method: 'DELETE',
  path: '/v1/memories/:id',
  callers: ['member'],
  confirm: true,
  input: z.strictObject({ id: memoryId }),
  output: z.object({ forgotten: z.string() }),
});

export const find = verb({
  name: 'find',
  service: 'gateway',
  summary: 'Find actions by saying what you want to do',
  examples: ['charter find "notify the team about build failure"'],
  method: 'POST',
  path: '/v1/find',
  callers: ['member', 'session'],
  positional: ['intent'],
  input: z.strictObject({
    intent: prose.min(1).describe('What you want to do, in plain words'),
    limit: most,
  }),
  output: listOf(
    z.object({
      action: z.string(),
      type: z.enum(ACTION_TYPES),
      available: z.boolean(),
      missing: z.string().optional().describe('What it lacks, and how to get that'),
      price: z.number().optional().describe('Dollars for each call'),
      description: z.string(),
      permission: z.string().describe('The template that its permission is filled from'),
    }),
  ),
});
