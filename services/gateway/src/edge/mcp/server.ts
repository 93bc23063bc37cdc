import {
  createMcpHandler,
  isLegacyRequest,
  ProtocolError,
  ProtocolErrorCode,
  Server,
  WebStandardStreamableHTTPServerTransport,
  type CallToolResult,
  type Tool,
} from '@modelcontextprotocol/server';
import type { ToolCall } from './tools.ts';

export const SERVER_INFO = { name: 'charter', version: '1' };

const GUIDE = `Charter judges each action under rules that people wrote, runs it with credentials that you never see, and records it. \`catalogue\` lists the actions and \`do\` takes one; many are also tools of their own. If a call is pending, a person must approve it: call \`wait\` with its id. If it is denied, do not look for another way to the same effect: ask with \`request\`.`;

const PROMPT = {
  name: 'constitution',
  description: 'The values, identity and heuristics that this agent carries',
};

/** What one request's session is offered. */
export interface Offering {
  tools(): Promise<Tool[]>;
  call(call: ToolCall): Promise<CallToolResult>;
  /** The text that becomes the server's instructions and its one prompt. */
  constitution(): Promise<string>;
}

async function guidance(offering: Offering): Promise<string> {
  return `${GUIDE}\n\n${await offering.constitution()}`.trim();
}

async function serverFor(offering: Offering, method: unknown): Promise<Server> {
  const instructions =
    method === 'initialize' || method === 'server/discover' ? await guidance(offering) : undefined;
  const server = new Server(SERVER_INFO, { capabilities: { tools: {}, prompts: {} }, instructions });
  server.setRequestHandler('tools/list', async () => ({ tools: await offering.tools() }));
  server.setRequestHandler('tools/call', async ({ params }) =>
    server.projectCallToolResult(await offering.call(params), undefined),
  );
  server.setRequestHandler('prompts/list', () => ({ prompts: [PROMPT] }));
  server.setRequestHandler('prompts/get', async ({ params }) => {
    if (params.name !== PROMPT.name)
      throw new ProtocolError(ProtocolErrorCode.InvalidParams, `The only prompt is ${PROMPT.name}.`);
    return { messages: [{ role: 'user', content: { type: 'text', text: await offering.constitution() } }] };
  });
  return server;
}

/** Answers one request of either era on a server of its own, so that no replica has anything to remember. */
export async function answer(request: Request, parsedBody: unknown, offering: Offering): Promise<Response> {
  const server = await serverFor(offering, (parsedBody as { method?: unknown } | null)?.method);
  if (!(await isLegacyRequest(request, parsedBody)))
    return createMcpHandler(() => server).fetch(request, { parsedBody });
  const transport = new WebStandardStreamableHTTPServerTransport({
    sessionIdGenerator: undefined,
    enableJsonResponse: true,
  });
  await server.connect(transport);
  try {
    return await transport.handleRequest(request, { parsedBody });
  } finally {
    await server.close();
  }
}
