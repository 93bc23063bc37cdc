import type { IncomingHttpHeaders } from 'node:http';
import {
  classifyInboundRequest,
  SERVER_INFO_META_KEY,
  SUPPORTED_PROTOCOL_VERSIONS,
  type CallToolResult,
} from '@modelcontextprotocol/server';
import { isObject } from './results.ts';
import { SERVER_INFO } from './server.ts';
import type { ToolCall } from './tools.ts';

const MODERN = '2026-07-28';
const PARAMETERS = new Set(['name', 'arguments', '_meta']);

export interface PlainCall {
  id: string | number;
  params: ToolCall;
  modern: boolean;
}

/**
 * Recognises a `tools/call` that the SDK would hand straight to its handler. Building a server and a web request
 * for one costs more than judging and recording it. Anything in doubt is left to the SDK.
 */
export function plainCallOf(body: unknown, headers: IncomingHttpHeaders): PlainCall | undefined {
  if (!isObject(body) || body.method !== 'tools/call' || !isObject(body.params)) return undefined;
  const { params } = body;
  if (typeof params.name !== 'string' || (params.arguments !== undefined && !isObject(params.arguments)))
    return undefined;
  for (const key in params) if (!PARAMETERS.has(key)) return undefined;
  if (!headers.accept?.includes('application/json') || !headers.accept.includes('text/event-stream'))
    return undefined;

  const version = headers['mcp-protocol-version'] as string | undefined;
  const { kind } = classifyInboundRequest({ httpMethod: 'POST', protocolVersionHeader: version, body });
  const modern = kind === 'modern';
  const wellFormed = modern
    ? version === MODERN && headers['mcp-method'] === body.method && headers['mcp-name'] === params.name
    : kind === 'legacy' && (version === undefined || SUPPORTED_PROTOCOL_VERSIONS.includes(version));
  const { id } = body;
  return wellFormed && (typeof id === 'string' || typeof id === 'number')
    ? { id, params: params as unknown as ToolCall, modern }
    : undefined;
}

const STAMP = { resultType: 'complete', _meta: { [SERVER_INFO_META_KEY]: SERVER_INFO } };

export function replyTo({ id, modern }: PlainCall, result: CallToolResult): string {
  return JSON.stringify({ result: modern ? { ...result, ...STAMP } : result, jsonrpc: '2.0', id });
}
