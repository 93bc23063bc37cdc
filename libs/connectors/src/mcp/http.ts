import { LIMITS, Problem } from '@charter/contracts';
import { traceHeaders } from '@charter/telemetry';
import {
  ProtocolError,
  SdkError,
  SdkHttpError,
  StreamableHTTPClientTransport,
  type FetchLike,
} from '@modelcontextprotocol/client';
import { Agent, buildConnector, fetch, type RequestInit } from 'undici';
import type { ConnectorContext, Outcome } from '../connector.ts';
import type { ConfigOf } from '../definitions/schema.ts';
import { type Credential, type Credentials, credentialsFor, withQuery } from '../http/credentials.ts';
import { TOO_LARGE } from '../http/exchange.ts';
import { leavesDoubt } from '../http/reply.ts';
import { type Dial, outcomeOfError, outcomeOfResult, UpstreamClient } from './link.ts';

const STREAM_ENDED = { code: -32000, message: 'The reply broke off or was too large.' };

/** Errors that came before any connection existed. */
const unsent = new WeakSet<object>();

function newAgent(): Agent {
  const connect = buildConnector({});
  return new Agent({
    headersTimeout: 0,
    bodyTimeout: 0,
    connect: (options, callback) =>
      connect(options, (...result) => {
        if (result[0]) unsent.add(result[0]);
        callback(...result);
      }),
  });
}

function bounded(): TransformStream<Uint8Array, Uint8Array> {
  let size = 0;
  return new TransformStream({
    transform(chunk, controller) {
      size += chunk.length;
      if (size > LIMITS.upstreamReplyBytes) controller.error(new Error(TOO_LARGE));
      else controller.enqueue(chunk);
    },
  });
}

function fetchWith(config: ConfigOf<'mcp'>, dispatcher: Agent, credentials: Credentials): FetchLike {
  const { origin } = new URL(config.url!);
  return async (address, init) => {
    const url = new URL(address);
    if (url.origin !== origin) throw new Problem('upstream', 'It redirected to another origin.');
    const attempt = ({ headers, query, path }: Credential): ReturnType<typeof fetch> =>
      fetch(origin + withQuery((path ?? url.pathname) + url.search, query), {
        ...(init as RequestInit),
        headers: { ...config.headers, ...Object.fromEntries(new Headers(init?.headers)), ...headers },
        redirect: 'manual',
        dispatcher,
      });
    const credential = await credentials();
    let response = await attempt(credential);
    if (response.status === 401 && credential.expire) {
      await response.body?.cancel();
      credential.expire();
      response = await attempt(await credentials());
    }
    const body = (response.body as ReadableStream<Uint8Array> | null)?.pipeThrough(bounded());
    return new Response(body, { status: response.status, headers: [...response.headers] });
  };
}

/** Ends a call whose stream breaks off, which would otherwise wait for its time-out. */
class HttpTransport extends StreamableHTTPClientTransport {
  override send(...[message, options]: Parameters<StreamableHTTPClientTransport['send']>): Promise<void> {
    if (!('id' in message && 'method' in message) || message.method !== 'tools/call')
      return super.send(message, options);
    const onRequestStreamEnd = (): void =>
      this.onmessage?.({ jsonrpc: '2.0', id: message.id, error: STREAM_ENDED });
    return super.send(message, { ...options, onRequestStreamEnd });
  }
}

function describe(error: Error): string {
  if (error instanceof SdkHttpError) return `it answered ${error.status}`;
  return error.cause instanceof Error ? describe(error.cause) : error.message.replace(/\.$/, '');
}

function outcomeOfFault(error: Error): Outcome {
  const refused = error instanceof SdkHttpError && !leavesDoubt(error.status);
  const certain = refused || error instanceof Problem || unsent.has(error.cause as object);
  return {
    outcome: certain ? 'failed' : 'unknown',
    reason: `The call to the server failed: ${describe(error)}.`,
  };
}

/** Then it has forgotten our session, and may have other tools. A slow or busy server keeps its connection. */
function mayHaveRestarted(error: unknown): boolean {
  if (error instanceof ProtocolError) return error.code === STREAM_ENDED.code;
  if (error instanceof SdkHttpError) return error.status === 400 || error.status === 404;
  return !(error instanceof SdkError);
}

export function dialHttp(config: ConfigOf<'mcp'>, context: ConnectorContext): Dial {
  return async (events, timeout) => {
    const agent = newAgent();
    const credentials = credentialsFor(config, agent, context);
    const transport = new HttpTransport(new URL(config.url!), {
      fetch: fetchWith(config, agent, credentials),
    });
    const client = new UpstreamClient('auto', events);
    try {
      await credentials();
      await client.connect(transport, { timeout });
    } catch (error) {
      await agent.destroy();
      throw error instanceof Problem ? error : new Problem('upstream', `${describe(error as Error)}.`);
    }
    client.onclose = () => {
      events.lost();
      agent.destroy(() => {});
    };
    return {
      client,
      async call(tool, args, within) {
        const trace = traceHeaders();
        // Without its output schema, since a result that breaks the schema still tells us that the call ran.
        const toolDefinition = { ...tool, outputSchema: undefined };
        const params = { name: tool.name, arguments: args, ...(trace && { _meta: trace }) };
        try {
          return outcomeOfResult(
            await client.callTool(params, { timeout: within, headers: trace, toolDefinition }),
          );
        } catch (error) {
          if (mayHaveRestarted(error)) events.lost();
          return error instanceof ProtocolError ? outcomeOfError(error) : outcomeOfFault(error as Error);
        }
      },
    };
  };
}
