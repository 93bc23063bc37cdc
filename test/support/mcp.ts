import { join } from 'node:path';
import { Client as NewClient, StreamableHTTPClientTransport as NewHttp } from '@modelcontextprotocol/client';
import { StdioClientTransport as NewStdio } from '@modelcontextprotocol/client/stdio';
import { Client as OldClient } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport as OldStdio } from '@modelcontextprotocol/sdk/client/stdio.js';
import { StreamableHTTPClientTransport as OldHttp } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import { CHECKOUT } from '../../infra/local/charter.mjs';
import type { Client, Json } from './client.ts';

export const ERAS = ['2025-11-25', '2026-07-28'] as const;
type Era = (typeof ERAS)[number];

export const TRIAL_SERVER = [process.execPath, join(CHECKOUT, 'libs/connectors/testing/trial-server.mjs')];

async function connected(era: Era, transport: Json): Promise<Json> {
  const info = { name: 'test', version: '1' };
  const client =
    era === '2025-11-25'
      ? new OldClient(info)
      : new NewClient(info, { versionNegotiation: { mode: { pin: era } } });
  await client.connect(transport);
  return client;
}

/** An official client of that era, at the gateway's door. */
export function overHttp(era: Era, { url, token }: Client, query = ''): Promise<Json> {
  const Transport = era === '2025-11-25' ? OldHttp : NewHttp;
  const requestInit = { headers: { authorization: `Bearer ${token}` } };
  return connected(era, new Transport(new URL(`/mcp${query}`, url), { requestInit }));
}

export function overStdio(
  era: Era,
  [command = '', ...args]: string[],
  env?: Record<string, string>,
): Promise<Json> {
  const Transport = era === '2025-11-25' ? OldStdio : NewStdio;
  return connected(era, new Transport({ command, args, env, stderr: 'ignore' }));
}
