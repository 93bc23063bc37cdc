import { z } from 'zod';
import { id, listOf, paging, time, verb } from './verb.ts';

const step = z.object({
  version: z.number(),
  at: time,
  by: z.string(),
  causes: z.array(z.string()).optional().describe('What led to that version, such as an accepted proposal'),
});

const clause = z.object({
  id: z.string(),
  text: z.string(),
  source: z.string().describe('Its file and line'),
  origin: step.describe('The version that added it'),
});

const listing = {
  service: 'decision-queue',
  method: 'GET',
  callers: ['member'],
  input: z.strictObject({ ...paging }),
} as const;

export const values = verb({
  ...listing,
  name: 'values',
  summary: "List the values in their order: the organisation's, then each domain's",
  examples: ['charter values'],
  path: '/v1/constitution/values',
  output: listOf(
    clause.extend({ rank: z.number().describe('Within its file'), domain: z.string().optional() }),
  ),
});

export const heuristics = verb({
  ...listing,
  name: 'heuristics',
  summary: 'List the heuristics, with where each came from and how often it has matched',
  examples: ['charter heuristics'],
  path: '/v1/constitution/heuristics',
  output: listOf(
    clause.extend({
      priority: z.number(),
      scope: z.partialRecord(z.enum(['workspaces', 'agents', 'domains', 'actions']), z.array(z.string())),
      match: z.string().optional(),
      effect: z.enum(['challenge', 'approve', 'deny']).optional(),
      provenance: z.string().optional(),
      hits: z.number().describe('Decisions in this workspace in which its match held'),
      doubts: z.number().describe('Those of the hits in which its match could not be evaluated'),
      lastHit: z.object({ action: z.string(), at: time }).optional(),
    }),
  ),
});

export const axioms = verb({
  ...listing,
  name: 'axioms',
  summary: "List the axioms of each agent's soul",
  examples: ['charter axioms'],
  path: '/v1/constitution/axioms',
  output: listOf(clause.extend({ agent: z.string() })),
});

export const history = verb({
  name: 'history',
  service: 'decision-queue',
  summary: 'List each change to a value, heuristic or axiom, newest first',
  examples: ['charter history', 'charter history value:tell-the-truth'],
  method: 'GET',
  path: '/v1/constitution/history',
  callers: ['member'],
  positional: ['id'],
  input: z.strictObject({ id: id.optional().describe('Only this value, heuristic or axiom'), ...paging }),
  output: listOf(
    step.extend({
      id: z.string(),
      change: z.enum(['added', 'removed', 'changed', 'moved']),
      before: z.string().optional(),
      after: z.string().optional(),
      notes: z.array(z.string()),
    }),
  ),
});
