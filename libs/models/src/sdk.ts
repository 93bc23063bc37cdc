import { createAnthropic } from '@ai-sdk/anthropic';
import { createOpenAICompatible, type OpenAICompatibleProvider } from '@ai-sdk/openai-compatible';
import type { Model } from '@charter/charter';
import { logger } from '@charter/telemetry';
import {
  embedMany,
  extractJsonMiddleware,
  extractReasoningMiddleware,
  generateImage,
  generateText,
  jsonSchema,
  NoObjectGeneratedError,
  NoOutputGeneratedError,
  Output,
  wrapLanguageModel,
  type LanguageModel,
  type ToolSet,
} from 'ai';
import type { z } from 'zod';
import type { Answer, Commission, Completion, Picture, Prompt, Tool } from './models.ts';
import { requestBodyFor } from './request-body.ts';
import { ModelFailure, spendOf, type Spend } from './spend.ts';

export interface Connection {
  config: Model;
  apiKey: string | undefined;
  signal: AbortSignal;
}

const ANTHROPIC_URL = 'https://api.anthropic.com/v1';
const COMPATIBLE = 'compatible';

globalThis.AI_SDK_LOG_WARNINGS = ({ model, warnings }) => logger.debug({ model, warnings }, 'Model warnings');

/** A key must not follow a redirect to somewhere that the charter does not name. */
const directFetch: typeof fetch = (input, init) => fetch(input, { ...init, redirect: 'error' });

function compatible({ config, apiKey }: Connection): OpenAICompatibleProvider {
  return createOpenAICompatible({
    name: COMPATIBLE,
    baseURL: config.url ?? '',
    apiKey,
    fetch: directFetch,
    supportsStructuredOutputs: config.jsonSchema,
    transformRequestBody: (body) => requestBodyFor(config.url ?? '', body),
  });
}

/** The address and key are always given, so the SDK never takes either from the environment. */
function languageModel(connection: Connection, json: boolean): LanguageModel {
  const { config, apiKey = '' } = connection;
  const model =
    config.provider === 'anthropic'
      ? createAnthropic({ baseURL: config.url ?? ANTHROPIC_URL, apiKey, fetch: directFetch })(config.model)
      : compatible(connection)(config.model);
  const withoutThoughts = extractReasoningMiddleware({ tagName: 'think' });
  const unfenced = extractJsonMiddleware({
    transform: (text) => text.trim().replace(/^```(json)?|```$/g, ''),
  });
  return wrapLanguageModel({ model, middleware: json ? [unfenced, withoutThoughts] : withoutThoughts });
}

function common({ signal }: Connection) {
  return { abortSignal: signal, maxRetries: 1, telemetry: { isEnabled: false } };
}

function settings(connection: Connection, { system, messages }: Prompt, json: boolean) {
  const cached = { anthropic: { cacheControl: { type: 'ephemeral' } } };
  return {
    ...common(connection),
    model: languageModel(connection, json),
    instructions: { role: 'system' as const, content: system, providerOptions: cached },
    messages,
    temperature: connection.config.temperature,
    maxOutputTokens: connection.config.maxTokens,
    providerOptions: { [COMPATIBLE]: { strictJsonSchema: false } },
    experimental_download: async (wanted: unknown[]) => {
      if (wanted.length > 0) throw new Error('a prompt may not name files to download');
      return [];
    },
  };
}

export async function complete(connection: Connection, prompt: Prompt, offered: Tool[]): Promise<Completion> {
  const tools: ToolSet = Object.fromEntries(
    offered.map(({ name, description, input }) => [name, { description, inputSchema: jsonSchema(input) }]),
  );
  const result = await generateText({ ...settings(connection, prompt, false), tools });
  return {
    text: result.text,
    toolCalls: result.toolCalls.map(({ toolCallId: id, toolName: name, input }) => ({ id, name, input })),
    truncated: result.finishReason === 'length',
    spend: spendOf(connection.config, result.usage),
  };
}

export async function answer<Value>(
  connection: Connection,
  prompt: Prompt,
  schema: z.ZodType<Value>,
): Promise<Answer<Value>> {
  const { config } = connection;
  let spend: Spend | undefined;
  try {
    const result = await generateText({
      ...settings(connection, prompt, true),
      output: Output.object({ schema }),
    });
    spend = spendOf(config, result.usage);
    return { value: result.output, spend };
  } catch (error) {
    if (NoObjectGeneratedError.isInstance(error)) spend = spendOf(config, error.usage);
    else if (!NoOutputGeneratedError.isInstance(error)) throw error;
    // The SDK's own message quotes the reply, which may be a model thinking aloud.
    throw new ModelFailure(
      'nonsense',
      `${config.model} did not answer in the form that was asked for.`,
      spend,
    );
  }
}

export async function embed(connection: Connection, values: string[]): Promise<Answer<number[][]>> {
  const model = compatible(connection).embeddingModel(connection.config.model);
  const { embeddings, usage } = await embedMany({ ...common(connection), model, values });
  return { value: embeddings, spend: spendOf(connection.config, { inputTokens: usage.tokens || 0 }) };
}

/** It is not tried again, since a provider may charge for a picture that never arrived. */
export async function draw(connection: Connection, commission: Commission): Promise<Picture> {
  const model = compatible(connection).imageModel(connection.config.model);
  const { image } = await generateImage({
    ...commission,
    model,
    abortSignal: connection.signal,
    maxRetries: 0,
  });
  return { mediaType: image.mediaType, base64: image.base64 };
}
