import { z } from 'zod';
import { TIERS } from '../caller.ts';
import { rootOf } from '../ids.ts';
import { memoryView } from './memory.ts';
import { args, flag, id, listOf, name, paging, permission, prose, time, verb } from './verb.ts';

const YEAR_IN_SECONDS = 365 * 24 * 3600;
const seconds = z.number().positive().max(YEAR_IN_SECONDS);
const budget = z.object({ limit: z.number().nullable(), spent: z.number() }).describe('In dollars');

const heldPermission = z.object({
  permission: z.string(),
  mode: z.enum(['auto', 'approve', 'deny']),
  delegatable: z.boolean(),
  expires: time.optional(),
  when: z.string().optional(),
  unless: z.string().optional(),
  rule: z.string(),
});
export type HeldPermission = z.output<typeof heldPermission>;

const workBrief = z.object({
  id: z.string(),
  subject: z.string(),
  reason: z.string(),
  evidence: z.array(z.object({ id: z.string(), label: z.string() })),
});
/** Why a session has its work. */
export type WorkBrief = z.output<typeof workBrief>;

const agentOption = name.optional().describe('For a member: the agent to answer for');

export const status = verb({
  name: 'status',
  service: 'policy',
  summary: 'Show who you are: workspace, task, permissions and budget',
  examples: ['charter status'],
  method: 'GET',
  path: '/v1/status',
  callers: ['member', 'session', 'workload'],
  input: z.strictObject({}),
  output: z.object({
    org: z.string(),
    workspace: z.string(),
    charter: z.object({ version: z.number(), hash: z.string() }),
    paused: z.boolean(),
    member: z.string().optional(),
    tier: z.enum(TIERS).optional(),
    workspaces: z.array(z.string()).optional(),
    workload: z.string().optional(),
    session: z.string().optional(),
    parent: z.string().optional(),
    agent: z.string().optional(),
    owner: z.string().optional(),
    task: z.string().optional(),
    work: workBrief.optional(),
    memories: z.array(memoryView).optional().describe('Those that bear most on the task'),
    expires: time.optional(),
    permissions: z.array(heldPermission).optional(),
    budget: budget.optional(),
    authority: z.record(z.string(), z.string()).optional(),
  }),
});

export const permissions = verb({
  name: 'permissions',
  service: 'policy',
  summary: 'List the permissions that you hold',
  examples: ['charter permissions', 'charter permissions --agent assistant'],
  method: 'GET',
  path: '/v1/permissions',
  callers: ['member', 'session'],
  input: z.strictObject({ agent: agentOption, ...paging, limit: paging.limit.default(1_000) }),
  output: listOf(heldPermission),
});

export const can = verb({
  name: 'can',
  service: 'policy',
  summary: 'Check a permission without using it',
  examples: [
    'charter can github:merge:acme/api/pulls/456',
    `charter can crm:refund:orders/7 --args '{"amount":20}'`,
  ],
  method: 'POST',
  path: '/v1/can',
  callers: ['member', 'session'],
  positional: ['permission'],
  input: z.strictObject({
    permission: permission.describe('integration:verb:resource'),
    args: args.optional().describe('The arguments that conditions should see'),
    action: name.optional().describe('The action that would ask for it, if several could'),
    agent: agentOption,
  }),
  output: z.object({
    decision: z.enum(['auto', 'approve', 'deny']),
    rule: z.string().nullable().describe('The pattern of the deciding rule, or null if none matched'),
    ruleId: z.string().optional(),
    reason: z.string(),
  }),
  route: ({ caller }) => (caller.kind === 'session' ? rootOf(caller.session) : ''),
});

export const request = verb({
  name: 'request',
  service: 'policy',
  summary: 'Ask a person for a permission that you lack',
  examples: [
    'charter request "stripe:read:charges/*" --reason "A customer asked about a charge" --timeout 3600',
  ],
  method: 'POST',
  path: '/v1/requests',
  callers: ['session'],
  positional: ['permission'],
  input: z.strictObject({
    permission: permission.describe('A permission or a pattern'),
    reason: prose.min(1).describe('Why you need it'),
    timeout: seconds.optional().describe('Seconds that it holds once approved; else until the session ends'),
  }),
  output: z.object({ approval: z.string() }),
  route: ({ caller }) => rootOf(caller.session),
});

export const spawn = verb({
  name: 'spawn',
  service: 'policy',
  summary: 'Start a session for an agent',
  examples: [
    'charter spawn assistant --task "Tidy the notes"',
    'charter spawn reviewer --task "Check for injection" --permission "github:read:acme/api/*" --budget 2',
    'charter spawn assistant --task "Tidy the notes" --run',
    'charter spawn assistant --task "Tidy the notes" -- ./my-agent',
    'charter spawn code-reviewer --work wrk_5d1c0a9e77b2_90be4c1f6a3d28e5 -- ./my-agent',
  ],
  method: 'POST',
  path: '/v1/sessions',
  callers: ['member', 'session', 'workload'],
  positional: ['agent'],
  confirm: true,
  input: z.strictObject({
    agent: name.describe('The agent to run as'),
    task: prose.min(1).optional().describe('What the session is for. Required unless it takes up work'),
    work: id.optional().describe('A work item to take up, on the terms that the charter gives it'),
    permissions: z.array(permission).max(1_000).optional().describe('Keep only these of the permissions'),
    skills: z.array(name).max(100).optional().describe("A skill to add to the agent's own"),
    budget: z.number().min(0).max(1e9).optional().describe('Dollars that it and its descendants may spend'),
    timeout: seconds.optional().describe('Seconds that it lasts (default 8 hours)'),
    run: z
      .boolean()
      .optional()
      .describe("Have Charter run the agent on the charter's model, and then end it"),
  }),
  output: z.object({ id: z.string(), token: z.string(), expires: time }),
  route: ({ caller }) => (caller.kind === 'session' ? rootOf(caller.session) : ''),
});

export const end = verb({
  name: 'end',
  service: 'policy',
  summary: 'End a session and its descendants',
  examples: ['charter end ses_4k2m9x7q1c8d'],
  method: 'DELETE',
  path: '/v1/sessions/:id',
  callers: ['member', 'session', 'workload'],
  positional: ['id'],
  input: z.strictObject({
    id: id.describe('The session'),
    unlessWaiting: flag.optional().describe('Leave it alive if it has actions that are pending or running'),
  }),
  output: z.object({ ended: z.array(z.string()), waiting: z.number().optional() }),
  route: ({ input }) => rootOf(input.id),
});

export const sessions = verb({
  name: 'sessions',
  service: 'decision-queue',
  summary: 'List sessions, newest first',
  examples: ['charter sessions', 'charter sessions --live'],
  method: 'GET',
  path: '/v1/sessions',
  callers: ['member'],
  input: z.strictObject({
    agent: name.optional().describe('Only this agent'),
    live: flag.optional().describe('Only those that can still act'),
    roots: flag.optional().describe('Only those that no session spawned'),
    parent: id.optional().describe('Only those that this session spawned'),
    ...paging,
  }),
  output: listOf(
    z.object({
      id: z.string(),
      agent: z.string(),
      owner: z.string(),
      parent: z.string().optional(),
      children: z.number().optional().describe('How many sessions it has spawned, if any'),
      task: z.string().optional(),
      state: z.enum(['live', 'timed-out', 'ended']),
      at: time,
      expires: time,
      budget,
    }),
  ),
});
