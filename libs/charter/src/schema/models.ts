import { z } from 'zod';
import { duration, name, text } from './values.ts';

/** The roles that use the `default` model unless they have one of their own. */
const TEXT_ROLES = [
  'planner',
  'critic',
  'adjudicator',
  'constitutional-adjudicator',
  'agent',
  'compute',
  'post-mortem',
] as const;

/** A text model cannot stand in for these. */
export const SPECIAL_ROLES = ['embeddings', 'image'] as const;

export const MODEL_ROLES = [...TEXT_ROLES, ...SPECIAL_ROLES] as const;
export type ModelRole = (typeof MODEL_ROLES)[number];

const dollars = z.number().min(0, 'must not be negative').max(1e6, 'must be at most a million');

const model = z
  .strictObject({
    provider: z.enum(['openai-compatible', 'anthropic']),
    model: text.max(200, 'must be at most 200 characters').describe("The provider's name for the model"),
    url: z
      .url({ protocol: /^https?$/, error: 'must start with http:// or https://' })
      .regex(/^[^/]*\/\/[^/@?#]*(\/[^?#]*)?$/, 'must have no user, password, query or fragment')
      .optional()
      .describe("The API's base address, which usually ends in /v1"),
    secret: name.optional().describe('The name of the secret that holds the API key, never its value'),
    temperature: z.number().min(0, 'must not be negative').max(2, 'must be at most 2').optional(),
    timeout: duration.prefault('2m').describe('How long one answer may take'),
    max_tokens: z.int().min(1, 'must be at least 1').default(4_096).describe('The longest answer'),
    price: z
      .strictObject({ input: dollars, output: dollars.default(0) })
      .default({ input: 0, output: 0 })
      .describe('Dollars for a million tokens'),
    json_schema: z
      .boolean()
      .default(true)
      .describe('false for a server that refuses a JSON Schema as the format'),
  })
  .refine(({ provider, url }) => provider === 'anthropic' || url !== undefined, {
    error: 'needs a "url", such as http://127.0.0.1:11434/v1',
  })
  .refine(({ provider, secret }) => provider !== 'anthropic' || secret !== undefined, {
    error: 'needs a "secret" that names its API key',
  });

const roles = Object.fromEntries(['default', ...MODEL_ROLES].map((role) => [role, model.optional()]));

export const models = z
  .strictObject(roles as Record<ModelRole | 'default', z.ZodOptional<typeof model>>)
  .nullish()
  .describe('A role without an entry uses `default`, except embeddings and image');

export type WrittenModel = z.output<typeof model>;
