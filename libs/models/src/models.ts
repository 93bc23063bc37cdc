import type { Model } from '@charter/charter';
import { span } from '@charter/telemetry';
import type { ModelMessage } from 'ai';
import { z } from 'zod';
import type * as Sdk from './sdk.ts';
import { ModelFailure, type Spend } from './spend.ts';

/** What a model call needs of the secrets. */
export interface Keys {
  get(name: string): Promise<string | undefined>;
  readonly redactor: { redact<T>(json: T): T };
}

export interface Prompt {
  /** Keep it the same from call to call, so that providers can cache it. */
  system: string;
  messages: ModelMessage[];
  /** Aborting it rejects with its reason, not with a `ModelFailure`. */
  signal?: AbortSignal;
}

export interface Tool {
  name: string;
  description: string;
  /** JSON Schema. */
  input: Record<string, unknown>;
}

/** What the model asked for. Nothing has checked the name or the input. */
export interface ToolCall {
  id: string;
  name: string;
  input: unknown;
}

export interface Completion {
  text: string;
  toolCalls: ToolCall[];
  /** It stopped at `max_tokens`. */
  truncated: boolean;
  spend: Spend;
}

export interface Answer<Value> {
  value: Value;
  spend: Spend;
}

export interface Commission {
  prompt: string;
  size?: `${number}x${number}`;
}

export interface Picture {
  mediaType: string;
  base64: string;
}

const LONGEST_CAUSE = 300;

/**
 * Calls the charter's models. A service that holds this can use a model's key, but cannot read any secret.
 * Known secrets are redacted from prompts, answers and errors, and a model's reasoning is dropped. A call that
 * gives no usable answer throws a `ModelFailure`.
 */
export class Models {
  readonly #keys: Keys;

  constructor(keys: Keys) {
    this.#keys = keys;
  }

  /** One step: text, tool calls or both. The caller runs the tools. */
  complete(model: Model, prompt: Prompt, tools: Tool[] = []): Promise<Completion> {
    return this.call(model, prompt.signal, (sdk, connection) =>
      sdk.complete(connection, this.redacted(prompt), this.redact(tools)),
    );
  }

  /** An answer that fits the schema. The schema is also spelt out, for servers that ignore the format. */
  answer<Value>(model: Model, prompt: Prompt, schema: z.ZodType<Value>): Promise<Answer<Value>> {
    const form = JSON.stringify(z.toJSONSchema(schema, { io: 'input' }));
    const system = `${prompt.system}\n\nAnswer with one JSON object that fits this schema, and nothing else.\n${form}`;
    return this.call(model, prompt.signal, (sdk, connection) =>
      sdk.answer(connection, this.redacted({ ...prompt, system }), schema),
    );
  }

  /** One vector for each text, in order. */
  embed(model: Model, texts: string[], signal?: AbortSignal): Promise<Answer<number[][]>> {
    return this.call(model, signal, (sdk, connection) => sdk.embed(connection, this.redact(texts)));
  }

  draw(model: Model, commission: Commission, signal?: AbortSignal): Promise<Picture> {
    return this.call(model, signal, (sdk, connection) => sdk.draw(connection, this.redact(commission)));
  }

  private redact<T>(json: T): T {
    return this.#keys.redactor.redact(json);
  }

  private redacted({ system, messages }: Prompt): Prompt {
    return this.redact({ system, messages });
  }

  private async call<Result>(
    config: Model,
    cancel: AbortSignal | undefined,
    send: (sdk: typeof Sdk, connection: Sdk.Connection) => Promise<Result>,
  ): Promise<Result> {
    const { model, secret, timeout } = config;
    const apiKey = secret && (await this.#keys.get(secret));
    if (secret && !apiKey) {
      throw new ModelFailure(
        'unavailable',
        `${model} needs the secret ${secret}. Run \`charter secret set ${secret}\`; \`charter test\` reads it from the environment.`,
      );
    }
    const sdk = await import('./sdk.ts');
    const deadline = AbortSignal.timeout(Math.min(timeout, 2 ** 31 - 1));
    const signal = cancel ? AbortSignal.any([cancel, deadline]) : deadline;
    return span('model call', { 'gen_ai.request.model': model }, async () => {
      try {
        return this.redact(await send(sdk, { config, apiKey, signal }));
      } catch (error) {
        cancel?.throwIfAborted();
        if (error instanceof ModelFailure) throw error;
        if (deadline.aborted)
          throw new ModelFailure('timeout', `${model} did not answer within ${timeout / 1000} s.`);
        const cause = this.redact((error as Error).message).slice(0, LONGEST_CAUSE);
        throw new ModelFailure('unavailable', `${model} could not be called: ${cause}`);
      }
    });
  }
}
