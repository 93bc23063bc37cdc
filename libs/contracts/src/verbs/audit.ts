import { z } from 'zod';
import { flag, id, moment, time, verb } from './verb.ts';

const signed = z.object({ statement: z.string(), key: z.string(), signature: z.string() });
const size = z.coerce.number().int().min(1);
const content = flag.default(true).describe('Whether to include arguments, results and other content');
/** The first answer after a rebuild waits for the tree. */
const timeout = (): number => 60_000;

export const exportLog = verb({
  name: 'audit export',
  service: 'policy',
  summary: 'Write the log to a file that can be verified offline',
  examples: [
    'charter audit export log.jsonl',
    'charter audit export january.jsonl --since 2027-01-01 --until 2027-02-01 --no-content',
  ],
  method: 'GET',
  path: '/v1/audit/export',
  callers: ['member'],
  input: z.strictObject({
    since: moment.optional(),
    until: moment.optional(),
    content,
    earlier: size
      .optional()
      .describe('The size of an earlier checkpoint that a period will be compared with'),
    cursor: z
      .string()
      .max(1_000)
      .optional()
      .describe('The `next` of the page before, which keeps its options'),
  }),
  output: z.object({
    lines: z.string().describe('JSON Lines. The pages, joined, are the export'),
    events: z.number(),
    next: z.string().optional(),
  }),
  timeout,
});

export const auditKey = verb({
  name: 'audit key',
  service: 'policy',
  summary: 'Print the public key that verifies exports, receipts and checkpoints',
  examples: ['charter audit key > charter.pub'],
  method: 'GET',
  path: '/v1/audit/key',
  callers: ['member', 'workload'],
  input: z.strictObject({}),
  output: z.object({
    id: z.string(),
    key: z.string().describe('Ed25519, in PEM form'),
    earlier: z.array(z.string()).describe('The keys that it replaced, newest first'),
  }),
});

export const checkpoint = verb({
  name: 'audit checkpoint',
  service: 'policy',
  summary: 'Print a signed checkpoint of the log, to keep elsewhere',
  examples: [
    'charter audit checkpoint > monday.json',
    'charter audit checkpoint --checkpoint monday.json > tuesday.json',
  ],
  method: 'GET',
  path: '/v1/audit/checkpoint',
  callers: ['member', 'workload'],
  input: z.strictObject({
    earlier: size.optional().describe('The size of an earlier checkpoint, which this one is to extend'),
  }),
  output: z.object({
    size: z.number().describe('How many events it covers'),
    checkpoint: signed,
    extends: z.object({ size: z.number(), proof: z.array(z.string()) }).optional(),
  }),
  timeout,
});

export const receipt = verb({
  name: 'receipt',
  service: 'decision-queue',
  summary: 'Print a proof of one action and its authority, which shows no other action',
  examples: ['charter receipt act_k3x9a1f3hq7z_m5x2k9a1f3hq7z > receipt.json'],
  method: 'GET',
  path: '/v1/actions/:id/receipt',
  callers: ['member', 'session'],
  positional: ['id'],
  tool: false,
  input: z.strictObject({ id: id.describe('The action'), content }),
  output: z.object({
    receipt: z.string().describe("The action's id"),
    records: z.array(z.object({ line: z.string().describe('As in an export'), proof: z.array(z.string()) })),
    checkpoint: signed,
  }),
  timeout,
});

export const erase = verb({
  name: 'erase',
  service: 'policy',
  summary: 'Destroy the content of a root session, a signal or another record, for good',
  examples: ['charter erase ses_k3x9a1f3hq7z'],
  method: 'POST',
  path: '/v1/erasures',
  callers: ['member'],
  positional: ['id'],
  confirm: true,
  input: z.strictObject({
    id: id.describe('A root session, signal, deliberation, work item, reasoning record or imported run'),
  }),
  output: z.object({ erased: z.string(), at: time, by: z.string() }),
});
