import { z } from 'zod';
import { LIMITS } from '../limits.ts';
import { id, listOf, name, prose, time, verb } from './verb.ts';

const files = z
  .record(z.string().max(1_000), z.string())
  .describe("The folder's text files, by relative path");
const charterVersion = z.object({
  version: z.number(),
  hash: z.string(),
  commit: z.string().optional(),
  at: time,
  by: z.string(),
});

export const apply = verb({
  name: 'apply',
  service: 'policy',
  summary: 'Make a charter folder the current version',
  examples: ['charter apply ./charter'],
  method: 'POST',
  path: '/v1/charter',
  callers: ['member', 'workload'],
  confirm: true,
  bodyLimit: LIMITS.charterBytes,
  input: z.strictObject({
    files,
    commit: z.string().max(100).optional().describe('Its Git commit'),
    undo: z.array(id).max(100).optional().describe('An accepted proposal that this folder drops on purpose'),
    waive: z
      .string()
      .trim()
      .min(1, 'must give a reason')
      .max(2_000)
      .optional()
      .describe('Amend VALUES or a model although some tests cannot run, for this reason'),
  }),
  output: charterVersion.extend({
    changed: z.boolean(),
    tests: z.string().optional().describe('How the tests of an amendment went'),
  }),
  // An amendment's tests may take an hour.
  timeout: () => 3_720_000,
});

export const pull = verb({
  name: 'pull',
  service: 'policy',
  summary: 'Write the current charter into a folder',
  examples: ['charter pull ./charter'],
  method: 'GET',
  path: '/v1/charter',
  callers: ['member', 'workload'],
  input: z.strictObject({
    version: z.coerce.number().int().min(1).optional().describe('An earlier version'),
  }),
  output: charterVersion.extend({ files }),
});

export const versions = verb({
  name: 'versions',
  service: 'policy',
  summary: "List the charter's versions, newest first",
  examples: ['charter versions'],
  method: 'GET',
  path: '/v1/charter/versions',
  callers: ['member'],
  input: z.strictObject({}),
  output: listOf(charterVersion),
});

export const agents = verb({
  name: 'agents',
  service: 'policy',
  summary: 'List the agents in this workspace',
  examples: ['charter agents'],
  method: 'GET',
  path: '/v1/agents',
  callers: ['member', 'session', 'workload'],
  input: z.strictObject({}),
  output: listOf(
    z.object({ name: z.string(), domain: z.string().optional(), rules: z.number(), paused: z.boolean() }),
  ),
});

const theSwitch = {
  service: 'policy',
  method: 'POST',
  callers: ['member'],
  positional: ['agent'],
  input: z.strictObject({
    agent: name.optional().describe('The agent; the whole workspace if left out'),
    reason: prose.optional().describe('A note for the record'),
  }),
  output: z.object({ workspace: z.string(), agent: z.string().optional(), paused: z.boolean() }),
} as const;

export const pause = verb({
  ...theSwitch,
  name: 'pause',
  summary: 'Stop an agent, or the whole workspace, at once',
  examples: ['charter pause assistant', 'charter pause --workspace support'],
  path: '/v1/pause',
});

export const resume = verb({
  ...theSwitch,
  name: 'resume',
  summary: 'Let a paused agent or workspace act again',
  examples: ['charter resume assistant'],
  path: '/v1/resume',
  confirm: true,
});

export const createToken = verb({
  name: 'token create',
  service: 'policy',
  summary: 'Create a token for a member',
  examples: ['charter token create alice'],
  method: 'POST',
  path: '/v1/tokens',
  callers: ['member'],
  positional: ['member'],
  confirm: true,
  input: z.strictObject({ member: name.describe('A member that the charter names') }),
  output: z.object({ id: z.string(), member: z.string(), token: z.string() }),
});

export const listTokens = verb({
  name: 'token list',
  service: 'policy',
  summary: "List members' tokens",
  examples: ['charter token list'],
  method: 'GET',
  path: '/v1/tokens',
  callers: ['member'],
  input: z.strictObject({}),
  output: listOf(
    z.object({
      id: z.string(),
      member: z.string(),
      at: time,
      use: z.enum(['link', 'browser']).optional(),
      expires: time.optional(),
    }),
  ),
});

export const revokeToken = verb({
  name: 'token revoke',
  service: 'policy',
  summary: 'Revoke a token, and end the sessions that it started',
  examples: ['charter token revoke tok_m5x2k9a1f3hq7z'],
  method: 'DELETE',
  path: '/v1/tokens/:id',
  callers: ['member'],
  positional: ['id'],
  confirm: true,
  input: z.strictObject({ id: id.describe('The id that `token list` shows') }),
  output: z.object({ id: z.string() }),
});

export const removeMember = verb({
  name: 'member remove',
  service: 'policy',
  summary: "End a person's sessions, and refuse every token that they hold now",
  examples: ['charter member remove someone@example.com'],
  method: 'DELETE',
  path: '/v1/members/:name',
  callers: ['member'],
  positional: ['name'],
  confirm: true,
  input: z.strictObject({
    name: name.describe('A member, or someone who signed in through the identity provider'),
  }),
  output: z.object({ name: z.string() }),
});

export const shadow = verb({
  name: 'shadow',
  service: 'policy',
  summary: 'For a while, let the pre-tool hook only record what it would have done in this workspace',
  examples: ['charter shadow --hours 72', 'charter shadow --hours 0'],
  method: 'POST',
  path: '/v1/shadow',
  callers: ['member'],
  confirm: true,
  input: z.strictObject({ hours: z.number().min(0).max(720).describe('How long it lasts; 0 ends it') }),
  output: z.object({ workspace: z.string(), until: time }),
});

const secretName = z
  .string()
  .regex(/^[A-Za-z0-9][\w-]{0,99}$/, 'may hold letters, digits, - and _')
  .describe('The name that the charter uses');

export const setSecret = verb({
  name: 'secret set',
  service: 'gateway',
  summary: 'Store a secret, encrypted',
  examples: ['charter secret set crm-token < token.txt'],
  method: 'PUT',
  path: '/v1/secrets/:name',
  callers: ['member'],
  positional: ['name'],
  confirm: true,
  input: z.strictObject({ name: secretName, value: z.string().min(1).max(65_536) }),
  output: z.object({ name: z.string() }),
});

export const listSecrets = verb({
  name: 'secret list',
  service: 'gateway',
  summary: 'List secrets by name, and where each value comes from',
  examples: ['charter secret list'],
  method: 'GET',
  path: '/v1/secrets',
  callers: ['member'],
  input: z.strictObject({}),
  output: listOf(
    z.object({ name: z.string(), source: z.enum(['environment', 'folder', 'vault', 'missing']) }),
  ),
});

export const deleteSecret = verb({
  name: 'secret delete',
  service: 'gateway',
  summary: 'Delete a stored secret',
  examples: ['charter secret delete crm-token'],
  method: 'DELETE',
  path: '/v1/secrets/:name',
  callers: ['member'],
  positional: ['name'],
  confirm: true,
  input: z.strictObject({ name: secretName }),
  output: z.object({ name: z.string() }),
});
