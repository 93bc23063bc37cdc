import { z } from 'zod';
import { name, text } from './values.ts';

const repeat = z.int().min(1, 'must be at least 1').max(100, 'must be at most 100');
const passRate = z.number().gt(0, 'must be above 0').max(1, 'must be at most 1, such as 0.8');

const testCase = z.strictObject({
  name: text.max(200, 'must be at most 200 characters'),
  workspace: text.optional(),
  agent: text.optional(),
  permission: text.optional(),
  action: text.optional(),
  args: z.record(z.string(), z.unknown()).nullish(),
  price: z.number().min(0, 'must not be negative').default(0),
  scenario: text.optional(),
  choices: z.record(name, text).optional(),
  expect: text,
  cites: z.array(text).default([]),
  repeat: repeat.optional(),
  pass_rate: passRate.optional(),
});

export const DEFAULTS = { repeat: 3, pass_rate: 1 };

export const testFileSchema = z.strictObject({
  repeat: repeat.default(DEFAULTS.repeat),
  pass_rate: passRate.default(DEFAULTS.pass_rate),
  cases: z.array(testCase).nullable(),
});

export const inlineCases = z
  .array(testCase)
  .nullish()
  .describe('Test cases about the rules in this file, written as in tests/*.yaml');

export type WrittenSuite = z.output<typeof testFileSchema>;
export type WrittenCase = z.output<typeof testCase>;
