import { MODEL_ROLES, type ModelRole, SPECIAL_ROLES, type WrittenModel } from './schema/models.ts';
import type { Source } from './source.ts';

export interface Model {
  provider: 'openai-compatible' | 'anthropic';
  model: string;
  url?: string;
  secret?: string;
  temperature?: number;
  /** Milliseconds. */
  timeout: number;
  maxTokens: number;
  /** Dollars for a million tokens, which is also micros for one. */
  price: { input: number; output: number };
  jsonSchema: boolean;
}

/** The model of each role that has one, with `default` already filled in. */
export type ModelsByRole = Partial<Record<ModelRole, Model>>;

export function resolveModels(
  source: Source,
  written: Partial<Record<ModelRole | 'default', WrittenModel>> | null | undefined,
): ModelsByRole {
  const models: ModelsByRole = {};
  for (const role of MODEL_ROLES) {
    const special = SPECIAL_ROLES.some((one) => one === role);
    const entry = written?.[role] ?? (special ? undefined : written?.default);
    if (!entry) continue;
    if (special && entry.provider === 'anthropic') {
      source.fault(
        ['models', role, 'provider'],
        `Anthropic has no ${role} models.`,
        'Use openai-compatible.',
      );
    }
    const { max_tokens: maxTokens, json_schema: jsonSchema, ...rest } = entry;
    models[role] = { ...rest, maxTokens, jsonSchema };
  }
  return models;
}
