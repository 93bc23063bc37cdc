import { z } from 'zod';
import { args, flag, id, listOf, paging, prose, time, verb } from './verb.ts';

export const QUEUE_KINDS = [
  'approval',
  'assumption-changed',
  'priority-change',
  'attention',
  'deadline',
] as const;
export type QueueKind = (typeof QUEUE_KINDS)[number];

const queueItem = z.object({
  id: z.string(),
  kind: z.enum(QUEUE_KINDS),
  summary: z.string(),
  at: time,
  expires: time.optional(),
  about: z.string().describe('The record that raised it'),
  session: z.string().optional(),
  agent: z.string().optional(),
  owner: z.string().optional(),
  task: z.string().optional(),
  action: z.string().optional(),
  permission: z.string().optional(),
  args: args.optional().describe('Exactly what will be sent'),
  observed: z.record(z.string(), z.string()).optional().describe('What must still be true when it runs'),
  price: z.number().optional(),
  rule: z.string().optional(),
  reason: z.string().optional(),
  details: args.optional(),
  evidence: z.array(z.object({ id: z.string(), label: z.string() })).optional(),
  approvers: z.array(z.array(z.string())),
  quorum: z.number().optional().describe('How many people must approve, if more than one'),
  approvedBy: z.array(z.string()).optional().describe('Those of the quorum who have'),
  channel: z.string().optional().describe('The Slack channel that its rule names'),
});
export type QueueItem = z.output<typeof queueItem>;

export const queue = verb({
  name: 'queue',
  service: 'decision-queue',
  summary: 'List what needs your decision, most urgent first',
  examples: ['charter queue', 'charter queue --all'],
  method: 'GET',
  path: '/v1/queue',
  callers: ['member', 'session'],
  input: z.strictObject({ all: flag.optional().describe('Include what only others may decide'), ...paging }),
  output: listOf(queueItem),
});

export const show = verb({
  name: 'show',
  service: 'decision-queue',
  summary: 'Show one queue item in full',
  examples: ['charter show apr_4k2m9x7q1c8d_m5x2k9a1f3hq7z'],
  method: 'GET',
  path: '/v1/queue/:id',
  callers: ['member', 'session'],
  positional: ['id'],
  input: z.strictObject({ id: id.describe('The queue item') }),
  output: queueItem,
});

const settlement = {
  service: 'decision-queue',
  method: 'POST',
  // Sessions get as far as the item's owner, which records their attempt and refuses it.
  callers: ['member', 'session'],
  positional: ['id'],
  confirm: true,
  tool: false,
  input: z.strictObject({
    id: id.describe('The queue item'),
    reason: prose.optional().describe('A note for the agent and the record'),
  }),
  output: z.object({
    id: z.string(),
    state: z.enum(['approved', 'rejected', 'counted']).describe('`counted` if a quorum needs more approvals'),
    about: z.string(),
    version: z.number().optional().describe('The version of the charter that it made'),
    patch: z.string().optional().describe('Under `review: git`: the change to commit'),
  }),
} as const;
export type Settlement = z.output<typeof settlement.output>;

export const approve = verb({
  ...settlement,
  name: 'approve',
  summary: 'Approve a queue item',
  input: settlement.input.extend({
    assumes: z.array(id).max(100).optional().describe('An assumption or bet that the approval rests on'),
  }),
  examples: ['charter approve apr_4k2m9x7q1c8d_m5x2k9a1f3hq7z'],
  path: '/v1/queue/:id/approve',
});

export const reject = verb({
  ...settlement,
  name: 'reject',
  summary: 'Reject a queue item',
  examples: ['charter reject apr_4k2m9x7q1c8d_m5x2k9a1f3hq7z --reason "Wrong folder"'],
  path: '/v1/queue/:id/reject',
});

const graphNode = z.object({
  id: z.string(),
  type: z.string(),
  label: z.string(),
  at: time.optional(),
  trace: z.string().optional(),
  traceUrl: z.string().optional().describe('For a member, where CHARTER_TRACE_URL is set'),
  details: args.optional(),
  more: z
    .literal(true)
    .optional()
    .describe('It has edges that are not shown. Ask about it to page through them'),
});
export type GraphNode = z.output<typeof graphNode>;

const graphEdge = z.object({ from: z.string(), to: z.string(), type: z.string() });
export type GraphEdge = z.output<typeof graphEdge>;

export const why = verb({
  name: 'why',
  service: 'decision-queue',
  summary: 'Show what caused a record, who did it, what allowed it and what it produced',
  examples: ['charter why act_4k2m9x7q1c8d_m5x2k9a1f3hq7z'],
  method: 'GET',
  path: '/v1/why/:id',
  callers: ['member', 'session'],
  positional: ['id'],
  input: z.strictObject({
    id: id.describe('Any record'),
    depth: z.coerce.number().int().min(1).max(32).default(12).describe('How many edges to follow'),
    limit: z.coerce.number().int().min(1).max(100).default(25).describe('Edges to follow from one record'),
    cursor: paging.cursor,
  }),
  output: z.object({
    nodes: z.array(graphNode).describe('The first is the record asked about'),
    edges: z.array(graphEdge),
    truncated: z.boolean().optional(),
    next: z.string().optional().describe('For more edges of the record asked about'),
  }),
});

export const rebuild = verb({
  name: 'rebuild',
  service: 'gateway',
  summary: 'Rebuild every projection from the log',
  examples: ['charter rebuild'],
  method: 'POST',
  path: '/v1/rebuild',
  callers: ['member'],
  input: z.strictObject({}),
  output: z.object({ events: z.number() }),
  timeout: () => 3_600_000,
});
