import { startUpstream, type Received } from '../../../test/support/upstream.ts';

/** One request, in the same shape for both providers. */
export interface Asked {
  provider: 'openai-compatible' | 'anthropic';
  model: string;
  system: string;
  /** The text of every other message, tool results included. */
  prompt: string;
  tools: string[];
  key: string | undefined;
  body: Received['body'];
}

export interface Line {
  text?: string;
  /** A structured answer. */
  json?: unknown;
  toolCalls?: { name: string; input: unknown }[];
  /** Hidden reasoning, in the provider's own field for it. */
  thinking?: string;
  /** Input and output tokens: 100 and 20 if left out. */
  tokens?: [number, number];
  /** An HTTP error, with `text` as its message. */
  status?: number;
}

export interface ScriptedModel {
  /** For the `url` of either provider. */
  url: string;
  asked: Asked[];
  /** Can be replaced at any time. One that never settles is a model that hangs. */
  script: (asked: Asked) => Line | Promise<Line>;
  /** Every text that was sent to be embedded. */
  embedded: string[];
  embed: (text: string) => number[] | Promise<number[]>;
  stop(): Promise<void>;
}

/** Every image that it draws: the eight bytes that begin a PNG file. */
export const PICTURE = 'iVBORw0KGgo=';

type Content = string | null | undefined | { text?: string; content?: Content }[];

function textOf(content: Content): string {
  if (!Array.isArray(content)) return content ?? '';
  return content.map((part) => part.text ?? textOf(part.content)).join('\n');
}

function read({ url, headers, body }: Received): Asked {
  const messages: { role: string; content: Content }[] = body.messages;
  const tools: { name?: string; function?: { name: string } }[] = body.tools ?? [];
  const spoken = messages.filter(({ role }) => role !== 'system');
  return {
    provider: url.endsWith('/messages') ? 'anthropic' : 'openai-compatible',
    model: body.model,
    system: textOf(body.system ?? messages.find(({ role }) => role === 'system')?.content),
    prompt: spoken.map(({ content }) => textOf(content)).join('\n'),
    tools: tools.map((tool) => tool.function?.name ?? tool.name ?? ''),
    key: (headers['x-api-key'] as string | undefined) ?? headers.authorization?.replace('Bearer ', ''),
    body,
  };
}

function reply({ provider, model, tools }: Asked, line: Line, serial: number): unknown {
  const { json, thinking, tokens: [input, output] = [100, 20] } = line;
  // For a model that it does not know, the Anthropic provider asks for JSON through a tool.
  const throughTool = json !== undefined && provider === 'anthropic' && tools.includes('json');
  const text = json === undefined || throughTool ? line.text : JSON.stringify(json);
  const calls = (throughTool ? [{ name: 'json', input: json }] : (line.toolCalls ?? [])).map(
    (call, index) => ({
      id: `call_${serial}_${index}`,
      ...call,
    }),
  );
  if (provider === 'anthropic') {
    const content = [
      ...(thinking ? [{ type: 'thinking', thinking, signature: 'signed' }] : []),
      ...(text ? [{ type: 'text', text }] : []),
      ...calls.map((call) => ({ type: 'tool_use', ...call })),
    ];
    const usage = { input_tokens: input, output_tokens: output };
    const stop_reason = calls.length > 0 ? 'tool_use' : 'end_turn';
    return { id: `msg_${serial}`, type: 'message', role: 'assistant', model, content, stop_reason, usage };
  }
  const tool_calls = calls.map(({ id, name, input }) => ({
    id,
    type: 'function',
    function: { name, arguments: JSON.stringify(input) },
  }));
  const message = { role: 'assistant', content: text ?? null, reasoning_content: thinking, tool_calls };
  const choices = [{ index: 0, message, finish_reason: calls.length > 0 ? 'tool_calls' : 'stop' }];
  return { id: `chat_${serial}`, model, choices, usage: { prompt_tokens: input, completion_tokens: output } };
}

/** A server on loopback that speaks the OpenAI and Anthropic APIs and says what its script tells it to. */
export async function startScriptedModel(
  script: ScriptedModel['script'] = () => ({ text: 'ok' }),
): Promise<ScriptedModel> {
  const server = await startUpstream(async (request) => {
    if (request.url.endsWith('/embeddings')) {
      const texts: string[] = request.body.input;
      scripted.embedded.push(...texts);
      const data = await Promise.all(
        texts.map(async (text, index) => ({ index, embedding: await scripted.embed(text) })),
      );
      return { body: { data, usage: { prompt_tokens: texts.length } } };
    }
    if (request.url.endsWith('/images/generations')) return { body: { data: [{ b64_json: PICTURE }] } };
    const asked = read(request);
    const serial = scripted.asked.push(asked);
    const line = await scripted.script(asked);
    if (!line.status) return { body: reply(asked, line, serial) };
    return {
      status: line.status,
      body: { type: 'error', error: { type: 'error', message: line.text ?? 'Failed' } },
    };
  });
  const scripted: ScriptedModel = {
    url: `${server.url}/v1`,
    asked: [],
    script,
    embedded: [],
    embed: (text) => [text.length, 1],
    stop: server.stop,
  };
  return scripted;
}
