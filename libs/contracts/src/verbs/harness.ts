import { z } from 'zod';
import { act } from './actions.ts';
import { args, name, verb } from './verb.ts';

export const HARNESS_VERBS = ['run', 'set', 'read', 'write', 'fetch', 'use'] as const;

const need = z.strictObject({
  verb: z.enum(HARNESS_VERBS),
  target: z.array(z.string()).min(1).describe("A command's words, a path's segments, or a name"),
});
export type Need = z.output<typeof need>;

export const screen = verb({
  name: 'screen',
  service: 'gateway',
  summary: "Judge and record a tool call that the agent's own harness will run, as `charter hook` does",
  examples: [`charter screen --tool shell --need '{"verb":"run","target":["npm","test"]}'`],
  method: 'POST',
  path: '/v1/screenings',
  callers: ['session'],
  tool: false,
  input: z.strictObject({
    tool: name.describe("The harness's name for the tool"),
    input: args.default({}).describe("The tool's input"),
    cwd: z.string().max(4_096).optional().describe('Where it runs'),
    needs: z.array(need).min(1).max(200).describe('Each of these must be allowed'),
    mentions: z.array(need).max(1_000).default([]).describe('None of these may be denied'),
    searches: z.array(need).max(200).default([]).describe('Folders whose whole content it looks through'),
    opaque: z.boolean().optional().describe('Part of what it does cannot be known until it runs'),
    barred: z.boolean().optional().describe("It reaches for Charter's own data, logins or configuration"),
  }),
  output: act.output,
});
