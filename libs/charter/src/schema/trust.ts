import { parsePattern, spellCommand } from '@charter/permissions';
import { z } from 'zod';
import { duration, text } from './values.ts';

const count = (least: number): z.ZodInt =>
  z.int().min(least, `must be at least ${least}`).max(1_000, 'must be at most 1,000');

const pattern = text.superRefine((written, context) => {
  try {
    parsePattern(spellCommand(written));
  } catch {
    context.addIssue('must be a permission pattern such as crm:refund:*');
  }
});

const promote = z.strictObject({
  approvals: count(1).default(20).describe('Approvals in a row that earn stage 2'),
  runs: count(1).default(50).describe('Unasked calls with a good outcome that earn stage 3'),
  outcomes: count(0).default(5).describe('Good outcomes, recorded by people, that either needs'),
});

const demote = z.strictObject({
  permission: pattern.optional().describe('Whose failures count. Left out, those under any earned rule'),
  failures: count(1).default(1),
  within: duration.prefault('30d'),
  to: z.literal([1, 2], 'must be 1 or 2').default(1).describe('The stage that the rule goes down to'),
});

const terms = z.strictObject({
  promote: z.preprocess((written) => written ?? {}, promote).prefault({}),
  demote: z.preprocess((written) => written ?? [{}], z.array(demote).max(100)).prefault([{}]),
});

export const trust = z.preprocess((written) => written ?? {}, terms).prefault({});

/** Times are in milliseconds. */
export type TrustTerms = z.output<typeof terms>;
