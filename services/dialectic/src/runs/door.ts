import { setTimeout as sleep } from 'node:timers/promises';
import { httpTransport, type HttpReply, type Transport } from '@charter/client';
import type { Tool } from '@charter/models';
import { currentTraceparent, logger } from '@charter/telemetry';
import { offer, type Input, type Listed, type Request } from '../rules/run-tools.ts';

const LONGEST_PAUSE = 2_000;

interface ToolResult {
  content: { text?: string }[];
  structuredContent?: Input;
}

/** The gateway no longer takes the token: its session is over, or another replica has the run. */
export class TurnedAway extends Error {}

function resultIn<Result>({ status, body }: HttpReply): Result {
  if (status === 401) throw new TurnedAway("The gateway no longer takes the run's token");
  const { result } = (status === 200 ? JSON.parse(body) : {}) as { result?: Result };
  if (result) return result;
  throw new Error(`The gateway at CHARTER_URL answered a run with HTTP ${status}: ${body.slice(0, 300)}`);
}

/** A run's one way to act: the gateway's MCP endpoint, which shows no token in any reply. */
export class Door {
  readonly #send: Transport;
  readonly #token: string;
  readonly #signal: AbortSignal;

  constructor(url: string, token: string, signal: AbortSignal) {
    this.#send = httpTransport(url);
    this.#token = token;
    this.#signal = signal;
  }

  async tools(): Promise<Tool[]> {
    return offer(resultIn<{ tools: Listed[] }>(await this.#post('tools/list', {})).tools);
  }

  /** A refusal is an answer too, with the cause as its `error`. */
  async call({ name, input }: Request): Promise<Input> {
    const reply = await this.#post('tools/call', { name, arguments: input });
    if (reply.status === 400 || reply.status === 413)
      return { error: 'The gateway could not read this call.' };
    const { content, structuredContent: answer } = resultIn<ToolResult>(reply);
    if (!answer) return { error: content[0]?.text };
    // A run's entries are for people. Its parent pays to read the result alone.
    const { entries, position, more, ...summary } = answer;
    return name === 'follow' ? summary : answer;
  }

  /** Tries again only while it is certain that the gateway has not taken the request in. */
  async #post(method: string, params: object): Promise<HttpReply> {
    const body = JSON.stringify({ jsonrpc: '2.0', id: 1, method, params });
    const traceparent = currentTraceparent();
    const headers = {
      authorization: `Bearer ${this.#token}`,
      accept: 'application/json, text/event-stream',
      'content-type': 'application/json',
      ...(traceparent && { traceparent }),
    };
    for (let pause = 50; ; pause = Math.min(pause * 2, LONGEST_PAUSE)) {
      try {
        const reply = await this.#send({ method: 'POST', path: '/mcp', headers, body }, this.#signal);
        if (reply.status !== 503 && reply.status !== 429) return reply;
      } catch (error) {
        if ((error as NodeJS.ErrnoException).code !== 'ECONNREFUSED') throw error;
      }
      if (pause === LONGEST_PAUSE) logger.warn({ method }, 'A run is waiting for the gateway at CHARTER_URL');
      await sleep(pause, undefined, { signal: this.#signal });
    }
  }
}
