import { z } from 'zod';
import { name, prose, time, verb } from './verb.ts';

/** A query carries a list of one as plain text. */
const skills = z.preprocess((value) => (typeof value === 'string' ? [value] : value), z.array(name).max(100));
const version = z.coerce.number().int().min(1);

export const prompt = verb({
  name: 'prompt',
  service: 'dialectic',
  summary: "Show a session's prompt: its layers, their sizes and what was left out",
  examples: ['charter prompt', 'charter prompt critic --task "Review the refund policy" --text'],
  method: 'GET',
  path: '/v1/prompt',
  callers: ['member', 'session'],
  positional: ['agent'],
  input: z.strictObject({
    agent: name.optional().describe('For a member: the agent to answer for'),
    task: prose.optional().describe('For a member: the task to choose heuristics by'),
    skills: skills.optional().describe("For a member: a skill to add to the agent's own"),
  }),
  output: z.object({
    text: z.string(),
    layers: z.array(
      z.object({
        name: z.enum(['values', 'heuristics', 'soul', 'identity', 'skill', 'task']),
        file: z.string().optional(),
        version: z.string().describe("A hash of the layer's text"),
        tokens: z.number().describe('Estimated'),
        ids: z.array(z.string()),
        budget: z.number().optional(),
        leftOut: z.array(z.object({ id: z.string(), reason: z.enum(['budget', 'scope']) })).optional(),
      }),
    ),
    stablePrefix: z
      .number()
      .describe('How many characters at the start of the text are the same for every task'),
    charter: z.number().describe('The version that it was made from'),
  }),
});

const driftChange = z.object({
  kind: z.enum(['value', 'heuristic', 'axiom', 'rule', 'model']),
  id: z.string(),
  was: z.string().optional().describe('Its id before, if that changed'),
  change: z.enum(['added', 'removed', 'changed', 'moved']),
  before: z.string().optional(),
  after: z.string().optional(),
  notes: z.array(z.string()),
});
export type DriftChange = z.output<typeof driftChange>;

const driftReport = z.object({
  since: z.number(),
  until: z.number(),
  versions: z
    .array(z.object({ version: z.number(), at: time, by: z.string() }))
    .describe('The steps between'),
  files: z.array(
    z.object({
      file: z.string(),
      change: z.enum(['added', 'removed', 'changed']),
      wordsChanged: z.number().describe('In percent'),
    }),
  ),
  changes: z.array(driftChange),
});
export type Drift = z.output<typeof driftReport>;

export const drift = verb({
  name: 'drift',
  service: 'policy',
  summary: 'Show how far the constitution has moved since a version',
  examples: ['charter drift', 'charter drift --since 12 --diff'],
  method: 'GET',
  path: '/v1/drift',
  callers: ['member'],
  input: z.strictObject({
    since: version.default(1).describe('The version to compare with'),
    until: version.optional().describe('The version to stop at (default the current one)'),
  }),
  output: driftReport,
});
