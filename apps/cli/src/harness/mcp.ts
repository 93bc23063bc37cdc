import { CharterError } from '@charter/client';
import {
  LATEST_PROTOCOL_VERSION,
  ProtocolError,
  ProtocolErrorCode,
  Server,
  type InitializeResult,
} from '@modelcontextprotocol/server';
import { serveStdio } from '@modelcontextprotocol/server/stdio';
import { transportTo } from '../login/connect.ts';
import { note } from '../terminal/output.ts';
import { version } from '../version.baked.ts';
import { AgentSession, type AgentOptions } from './agent-session.ts';

type Options = AgentOptions & { tools: string };

const INFO = { name: 'charter', version };
const FORWARDED = ['tools/list', 'tools/call', 'prompts/list', 'prompts/get'] as const;

/** Reads the login each time, so that signing in or out takes effect in a server that is already running. */
async function forward(
  options: Options,
  method: string,
  params: object,
  signal?: AbortSignal,
): Promise<never> {
  return new AgentSession(options).use(async ({ url, token }) => {
    const headers = {
      authorization: `Bearer ${token}`,
      'content-type': 'application/json',
      accept: 'application/json, text/event-stream',
    };
    const body = JSON.stringify({ jsonrpc: '2.0', id: 1, method, params });
    const reply = await transportTo(url)(
      { method: 'POST', path: `/mcp?tools=${options.tools}`, headers, body },
      signal,
    );
    if (!reply.contentType.includes('json'))
      throw new Error(`The reply from ${url} (HTTP ${reply.status}) did not come from Charter.`);
    const message = JSON.parse(reply.body);
    if (reply.contentType.includes('problem')) throw new CharterError(message);
    if (message.error) throw new ProtocolError(message.error.code, message.error.message);
    return message.result as never;
  });
}

async function serverFor(options: Options): Promise<Server> {
  const hello = { protocolVersion: LATEST_PROTOCOL_VERSION, capabilities: {}, clientInfo: INFO };
  // A harness does not start a failed server again, so this one outlasts an outage and explains it in each reply.
  const instructions = await forward(options, 'initialize', hello).then(
    (result: InitializeResult) => result.instructions,
    (error: Error) => void note(`charter: ${error.message}`),
  );
  const server = new Server(INFO, { capabilities: { tools: {}, prompts: {} }, instructions });
  for (const method of FORWARDED) {
    server.setRequestHandler(method, ({ params }, { mcpReq }) => {
      const { name, arguments: args } = (params ?? {}) as Record<string, unknown>;
      const _meta = { traceparent: mcpReq._meta?.traceparent };
      return forward(options, method, { name, arguments: args, _meta }, mcpReq.signal).catch(
        (error: Error) => {
          if (error instanceof ProtocolError) throw error;
          if (method !== 'tools/call')
            throw new ProtocolError(ProtocolErrorCode.InternalError, error.message);
          return { content: [{ type: 'text', text: error.message }], isError: true } as never;
        },
      );
    });
  }
  return server;
}

/** The gateway's MCP door, on stdio and under a session that renews itself. */
export function serveMcp(options: Options): void {
  serveStdio(() => serverFor(options));
}
