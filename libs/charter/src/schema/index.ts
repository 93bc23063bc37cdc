import { integrationSchema } from '@charter/connectors/definitions';
import { z } from 'zod';
import { agents } from './agents.ts';
import { identityKeys } from './identity.ts';
import { judgmentKeys } from './judgment.ts';
import { learningKeys } from './learning.ts';
import { models } from './models.ts';
import { runtimeKeys } from './runtime.ts';
import { inlineCases } from './tests.ts';
import { duration, name, table, text } from './values.ts';

/** Over MCP, "__" parts an integration's name from its action's. */
const integrationName = z
  .string()
  .regex(
    /^(?=.{1,64}$)[A-Za-z0-9]+([_-][A-Za-z0-9]+)*$/,
    'must be up to 64 letters and digits, with single "-" or "_" between them',
  );

const integrations = table(integrationName, integrationSchema);

const workspace = z.strictObject({ integrations, ...runtimeKeys, agents });

const prompt = z.strictObject({
  heuristic_tokens: z
    .int('must be a whole number')
    .min(100, 'must be at least 100')
    .optional()
    .describe('The most that heuristics may take of one prompt. 2,000 if left out'),
});

export const charterSchema = z.strictObject({
  org: text.max(200, 'must be at most 200 characters').describe("The organisation's name"),
  approval_timeout: duration.prefault('3d').describe('How long an approval may wait'),
  retention: duration.optional().describe('How long arguments, results and other content are kept'),
  ...identityKeys,
  feed: z.array(text).optional().describe('Workspaces whose facts a cluster publishes to JetStream'),
  models,
  ...judgmentKeys,
  ...learningKeys,
  prompt: prompt.nullish(),
  integrations: integrations.describe('Shared by every workspace'),
  agents: agents.describe('For a charter with no workspaces'),
  ...runtimeKeys,
  workspaces: table(name, workspace.nullable()).describe('The first is the default'),
  tests: inlineCases,
});

export type Written = z.output<typeof charterSchema>;
export type WrittenWorkspace = z.output<typeof workspace>;

/** For editors. It covers the shape of charter.yaml; `parseCharter` checks much more. */
export function charterJsonSchema(): Record<string, unknown> {
  return {
    title: 'charter.yaml',
    ...z.toJSONSchema(charterSchema, {
      io: 'input',
      target: 'draft-7',
      unrepresentable: 'any',
      reused: 'ref',
    }),
  };
}
