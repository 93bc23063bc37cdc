import { z } from 'zod';
import { oneOrMore } from './runtime.ts';
import { duration, moment, name, table, text } from './values.ts';

const limit = z.strictObject({
  sum: text
    .optional()
    .describe('CEL for what one call adds, such as args.amount. Left out, calls are counted'),
  max: z.number().min(0, 'must not be negative'),
  per: duration,
});

const rule = z.strictObject({
  allow: text.optional().describe('A pattern such as github:read:acme/api/*'),
  deny: text.optional().describe('A pattern that nothing can override'),
  mode: z.enum(['auto', 'approve']).optional().describe('approve if left out'),
  delegatable: z.boolean().optional().describe('Whether a session may pass this on to one that it spawns'),
  approvers: z
    .array(text)
    .min(1, 'must name someone')
    .optional()
    .describe('Members, tiers, groups or session-owner. Managers and executives if left out'),
  quorum: z
    .int()
    .min(1, 'must be at least 1')
    .max(20, 'must be at most 20')
    .optional()
    .describe('How many of them must approve'),
  channel: text.optional().describe("The Slack channel for its approvals, if not the workspace's"),
  when: text.optional().describe('A CEL condition over args'),
  unless: text
    .max(2_000, 'must be at most 2,000 characters')
    .optional()
    .describe('An exception in plain language'),
  limit: limit.optional().describe('Past it, a person decides'),
  expires: moment.optional(),
  assumes: oneOrMore
    .optional()
    .describe('Assumptions that it rests on. While one is broken, a person decides'),
  attention: z.enum(['silent', 'inform', 'interrupt']).optional(),
  earned: text
    .max(200)
    .optional()
    .describe('What promoted it. A failure can demote it, and a new value restores it'),
});

const agent = z.strictObject({
  domain: name.optional(),
  tier: z.enum(['maker', 'manager']).optional().describe('A manager may review heuristics that only tighten'),
  skills: z.array(name).default([]),
  spawnable_by: z
    .array(text)
    .default([])
    .describe('Members, tiers or groups, besides managers and executives'),
  budget: z
    .number()
    .min(0, 'must not be negative')
    .max(1e9, 'must be at most a billion')
    .optional()
    .describe('Dollars for one session'),
  permissions: z.array(rule).nullish(),
});

export const agents = table(name, agent.nullable());

export type WrittenRule = z.output<typeof rule>;
