import { z } from 'zod';
import { LIMITS } from '../limits.ts';
import { args, flag, id, listOf, moment, name, paging, prose, time, verb } from './verb.ts';

export const ACTION_STATES = [
  'pending',
  'running',
  'done',
  'denied',
  'failed',
  'unknown',
  'rejected',
  'stale',
] as const;
export type ActionState = (typeof ACTION_STATES)[number];

const actionView = z.object({
  id: z.string(),
  state: z.enum(ACTION_STATES),
  action: z.string(),
  permission: z.string(),
  result: z.unknown().optional(),
  approval: z
    .string()
    .optional()
    .describe('The id of its queue item. It has none while the dialectic has it'),
  reason: z.string().optional().describe('Why it is waiting, was refused or did not succeed'),
});
export type ActionView = z.output<typeof actionView>;

const recordedAction = actionView.extend({
  approved: z.literal(true).optional(),
  at: time,
  session: z.string(),
  agent: z.string(),
  owner: z.string(),
  price: z.number().optional(),
  trace: z.string().optional(),
  runner: z.literal('harness').optional().describe("Set where the agent's harness, not Charter, ran it"),
  shadow: z
    .enum(['auto', 'approve', 'deny'])
    .optional()
    .describe('In a shadow period: what would have been decided'),
});
export type RecordedAction = z.output<typeof recordedAction>;

const HTTP_STATUS: Record<ActionState, number> = {
  pending: 202,
  running: 202,
  done: 200,
  denied: 403,
  rejected: 403,
  stale: 409,
  failed: 502,
  unknown: 502,
};

export function httpStatusOf(state: ActionState): number {
  return HTTP_STATUS[state];
}

/** Whether there is nothing more to wait for. An approved harness call now waits for the harness itself. */
export function hasEnded({ state, runner, approved }: RecordedAction): boolean {
  return state === 'pending' ? !!runner && !!approved : state !== 'running';
}

export function isWaitOver(action: RecordedAction, untilAsked = false): boolean {
  return hasEnded(action) || (untilAsked && action.state === 'pending' && !!action.approval);
}

export const act = verb({
  name: 'do',
  service: 'gateway',
  summary: 'Take an action',
  examples: [
    'charter do files:read_text_file --path /srv/docs/plan.md',
    'charter do crm:refund --order 7 --amount 20 --idempotency-key refund-7',
  ],
  method: 'POST',
  path: '/v1/actions',
  callers: ['session'],
  positional: ['action'],
  input: z.strictObject({
    action: z.string().min(1).max(400).describe('integration:action'),
    args: args.default({}).describe("The action's arguments"),
    idempotencyKey: z
      .string()
      .min(1)
      .max(255)
      .optional()
      .describe('A repeat with this key gets the first result'),
  }),
  output: actionView,
});

export const wait = verb({
  name: 'wait',
  service: 'decision-queue',
  summary: 'Wait for an action to end, and show its result',
  examples: ['charter wait act_4k2m9x7q1c8d_m5x2k9a1f3hq7z'],
  method: 'GET',
  path: '/v1/actions/:id',
  callers: ['member', 'session'],
  positional: ['id'],
  input: z.strictObject({
    id: id.describe('The action, or its approval'),
    wait: z.coerce.number().min(0).max(LIMITS.waitSeconds).default(0).describe('Seconds to wait'),
    untilAsked: flag.optional().describe('Also stop waiting once a person has been asked'),
  }),
  output: recordedAction.extend({ args: args.optional() }),
  timeout: ({ input }) => input.wait * 1000 + 10_000,
});

export const actions = verb({
  name: 'actions',
  service: 'decision-queue',
  summary: 'List actions, newest first',
  examples: ['charter actions --since 24h --state denied'],
  method: 'GET',
  path: '/v1/actions',
  callers: ['member', 'session'],
  input: z.strictObject({
    since: moment.optional(),
    agent: name.optional().describe('Only this agent'),
    session: id.optional().describe('Only this session'),
    state: z.enum(ACTION_STATES).optional().describe('Only in this state'),
    trace: id.optional().describe('Only in this trace'),
    search: z
      .string()
      .trim()
      .max(400)
      .optional()
      .describe(
        `Words in its action, permission, agent or owner. A page looks through ${LIMITS.actionsSearched}`,
      ),
    ...paging,
  }),
  output: listOf(recordedAction),
});

export const resolve = verb({
  name: 'resolve',
  service: 'policy',
  summary: 'Settle an action whose outcome is unknown',
  examples: [
    'charter resolve act_4k2m9x7q1c8d_m5x2k9a1f3hq7z --done',
    'charter resolve act_4k2m9x7q1c8d_m5x2k9a1f3hq7z --not-done',
  ],
  method: 'POST',
  path: '/v1/actions/:id/resolve',
  callers: ['member', 'session'],
  positional: ['id'],
  confirm: true,
  tool: false,
  input: z.strictObject({
    id: id.describe('The action'),
    done: z.boolean().describe('Whether the other system shows that it happened'),
    reason: prose.optional().describe('What you found'),
  }),
  output: z.object({ id: z.string(), state: z.enum(['done', 'failed']) }),
});

export const ACTION_TYPES = ['integration', 'compute', 'paid'] as const;

export const catalogue = verb({
  name: 'catalogue',
  service: 'gateway',
  summary: 'List the actions in this workspace, with their arguments and permissions',
  examples: ['charter catalogue', 'charter catalogue --action files:write_file --json'],
  method: 'GET',
  path: '/v1/catalogue',
  callers: ['member', 'session'],
  input: z.strictObject({
    integration: name.optional().describe('Only this integration'),
    action: z.string().max(400).optional().describe('Only this action'),
    ...paging,
  }),
  output: listOf(
    z.object({
      action: z.string(),
      type: z.enum(ACTION_TYPES),
      description: z.string(),
      permission: z.string().describe('The template that its permission is filled from'),
      price: z.number().optional(),
      input: args.describe('JSON Schema'),
    }),
  ),
});
