import { z } from 'zod';
import { LIMITS } from '../limits.ts';
import { queue } from './decisions.ts';
import { args, id, listOf, moment, name, paging, prose, time, verb } from './verb.ts';

export const WORK_STATES = ['open', 'held', 'taken', 'done', 'failed', 'superseded', 'cancelled'] as const;
export type WorkState = (typeof WORK_STATES)[number];

const subject = z.string().min(1).max(LIMITS.subjectLength);
const priority = z.number().int().min(0).max(100);
export const citations = z.array(id).max(100).optional();

const workItem = z.object({
  id: z.string(),
  subject: z.string(),
  state: z.enum(WORK_STATES),
  priority: z.number(),
  authority: z.record(z.string(), z.string()),
  task: z.string().optional(),
  trigger: z.string().optional(),
  signal: z.string().optional(),
  agent: z.string().optional(),
  session: z.string().optional().describe('The last one to take it up'),
  attempts: z.number(),
  at: time,
});
export type WorkItem = z.output<typeof workItem>;

export const work = verb({
  name: 'work',
  service: 'decision-queue',
  summary: 'List work items: newest first, or open ones by priority',
  examples: ['charter work', 'charter work --state open --agent code-reviewer'],
  method: 'GET',
  path: '/v1/work',
  callers: ['member', 'session', 'workload'],
  input: z.strictObject({
    state: z.enum(WORK_STATES).optional().describe('Only in this state'),
    agent: name.optional().describe('Only for this agent'),
    subject: subject.optional().describe('Only on this subject'),
    ...paging,
  }),
  output: listOf(workItem),
});

export const suggest = verb({
  name: 'suggest',
  service: 'decision-queue',
  summary: 'Suggest work that nobody assigned',
  examples: ['charter suggest "Remove the retired payment flag" --subject github.repo:acme/api'],
  method: 'POST',
  path: '/v1/work',
  callers: ['session'],
  positional: ['task'],
  input: z.strictObject({
    task: prose.min(1).describe('What should be done, and why'),
    subject: subject.optional().describe('What it is about, as namespace:id'),
    basedOn: citations.describe('A record that it follows from'),
  }),
  output: workItem,
});

export const prioritise = verb({
  name: 'prioritise',
  service: 'decision-queue',
  summary: "Change a work item's priority, or propose to",
  examples: ['charter prioritise wrk_5d1c0a9e77b2_90be4c1f6a3d28e5 60 --reason "It blocks the release"'],
  method: 'POST',
  path: '/v1/work/:id/priority',
  callers: ['member', 'session'],
  positional: ['id', 'priority'],
  input: z.strictObject({
    id: id.describe('The work item'),
    priority: priority.describe('From 0 to 100; the highest goes first'),
    reason: prose.optional().describe('Why'),
  }),
  output: z.object({
    id: z.string(),
    priority: z.number().describe('As it now stands'),
    proposal: z.string().optional().describe('The queue item, if a person must agree'),
  }),
});

export const outcome = verb({
  name: 'outcome',
  service: 'decision-queue',
  summary: 'Record how an action, session, work item or decision turned out',
  examples: [
    'charter outcome wrk_5d1c0a9e77b2_90be4c1f6a3d28e5 --ok',
    'charter outcome act_4k2m9x7q1c8d_m5x2k9a1f3hq7z --failed --note "It refunded the wrong order"',
  ],
  method: 'POST',
  path: '/v1/outcomes',
  callers: ['member', 'session', 'workload'],
  positional: ['about'],
  input: z.strictObject({
    about: id.describe('The action, session, work item or decision'),
    ok: z.boolean().describe('Whether it turned out well'),
    note: prose.optional().describe('What happened'),
  }),
  output: z.object({ id: z.string(), about: z.string(), ok: z.boolean() }),
});

export const done = verb({
  name: 'done',
  service: 'decision-queue',
  summary: 'List what was done without you, newest first',
  examples: ['charter done', 'charter done --since 24h'],
  method: 'GET',
  path: '/v1/done',
  callers: ['member', 'session'],
  input: z.strictObject({ since: moment.optional(), ...paging }),
  output: listOf(
    z.object({
      id: z.string(),
      kind: z.enum(['action', 'work', 'suggestion']),
      summary: z.string(),
      state: z.string(),
      agent: z.string().optional(),
      session: z.string().optional(),
      at: time,
    }),
  ),
});

export const expected = verb({
  name: 'expected',
  service: 'decision-queue',
  summary: 'List the outcomes that are still expected, then those that landed or missed',
  examples: ['charter expected', 'charter expected --since 30d'],
  method: 'GET',
  path: '/v1/expected',
  callers: ['member', 'session'],
  input: z.strictObject({
    since: moment.default('7d').describe('How far back to list those that have landed or missed'),
    ...paging,
  }),
  output: listOf(
    z.object({
      id: z.string(),
      kind: z.enum(['decision', 'work']),
      summary: z.string(),
      state: z.enum(['waiting', 'overdue', 'landed', 'missed']),
      review: time.optional(),
      outcome: z.string().optional(),
    }),
  ),
});

export const brief = verb({
  name: 'brief',
  service: 'decision-queue',
  summary: 'Show what needs you, what was done without you, and what is still expected',
  examples: ['charter brief', 'charter brief --since 7d'],
  method: 'GET',
  path: '/v1/brief',
  callers: ['member', 'session'],
  input: z.strictObject({ since: moment.default('24h'), limit: paging.limit.default(20) }),
  output: z.object({ queue: queue.output, done: done.output, expected: expected.output }),
});

const signalView = z.object({
  id: z.string(),
  type: z.string(),
  subject: z.string(),
  at: time,
});

export const signals = verb({
  name: 'signals',
  service: 'decision-queue',
  summary: 'List the signals that have arrived, newest first',
  examples: ['charter signals', 'charter signals --subject github.pr:acme/api/pulls/456'],
  method: 'GET',
  path: '/v1/signals',
  callers: ['member'],
  input: z.strictObject({
    type: z.string().max(300).optional().describe('Only of this type'),
    subject: subject.optional().describe('Only on this subject'),
    ...paging,
  }),
  output: listOf(signalView),
});

export const signal = verb({
  name: 'signal',
  service: 'gateway',
  summary: 'Show a signal with its body. A session may read the one behind its work',
  examples: ['charter signal sig_7c41e09b5a2d63f8b1e4a9d0 --json'],
  method: 'GET',
  path: '/v1/signals/:id',
  callers: ['member', 'session'],
  positional: ['id'],
  input: z.strictObject({ id: id.describe('The signal') }),
  output: signalView.extend({
    delivery: z.string(),
    version: z.number().optional(),
    attributes: args.optional(),
    data: z.unknown().optional().describe('Left out once erased'),
  }),
});
