// One stdio echo tool, reached through Charter and through a proxy that checks and records nothing.
import { join } from 'node:path';
import { CHECKOUT } from '../../infra/local/charter.mjs';
import { freePort, launch } from '../../infra/local/processes.mjs';
import { eventually } from '../support/eventually.ts';

const ECHO = [process.execPath, join(CHECKOUT, 'libs/connectors/testing/echo-server.mjs')];
const PROTOCOL = '2025-11-25';
const MCP = {
  'content-type': 'application/json',
  accept: 'application/json, text/event-stream',
  'mcp-protocol-version': PROTOCOL,
};

export function echoCharter(rules = []) {
  const permissions = [...rules, { allow: 'echo:call:echo', mode: 'auto', delegatable: true }];
  return JSON.stringify({
    org: 'bench',
    members: { owner: { tier: 'executive' } },
    integrations: { echo: { kind: 'mcp', command: ECHO } },
    workspaces: { main: { agents: { caller: { permissions } } } },
  });
}

const echoed = ({ status, text }, serial) => status === 200 && text.includes(`"text":"call ${serial}"`);
const toolCall = (name, id) =>
  JSON.stringify({
    jsonrpc: '2.0',
    id,
    method: 'tools/call',
    params: { name, arguments: { message: `call ${id}` } },
  });
const bearer = (sessions, serial) => `Bearer ${sessions[serial % sessions.length].token}`;

export function overHttp(url, sessions) {
  return {
    url,
    ok: echoed,
    request: (serial) => ({
      path: '/v1/actions',
      headers: { 'content-type': 'application/json', authorization: bearer(sessions, serial) },
      body: JSON.stringify({ action: 'echo:echo', args: { message: `call ${serial}` } }),
    }),
  };
}

export function overMcp(url, sessions) {
  return {
    url,
    ok: echoed,
    request: (serial) => ({
      path: '/mcp',
      headers: { ...MCP, authorization: bearer(sessions, serial) },
      body: toolCall('echo__echo', serial),
    }),
  };
}

/** `mcp-proxy --no-eventStore`, with one MCP session opened beforehand. */
export async function startProxy(cleanUp) {
  const port = await freePort();
  const options = ['--host', '127.0.0.1', '--port', String(port), '--no-eventStore', '--apiKey', 'bench'];
  const proxy = await launch(
    process.execPath,
    [join(CHECKOUT, 'node_modules/.bin/mcp-proxy'), ...options, '--', ...ECHO],
    { ready: /port/ },
  );
  cleanUp.defer(() => proxy.end('SIGKILL'));

  const url = `http://127.0.0.1:${port}`;
  const headers = { ...MCP, 'x-api-key': 'bench' };
  const post = (message) =>
    fetch(`${url}/mcp`, { method: 'POST', headers, body: JSON.stringify({ jsonrpc: '2.0', ...message }) });
  const params = { protocolVersion: PROTOCOL, capabilities: {}, clientInfo: { name: 'bench', version: '1' } };
  const opened = await eventually(() => post({ id: 0, method: 'initialize', params }));
  await opened.text();
  headers['mcp-session-id'] = opened.headers.get('mcp-session-id');
  await post({ method: 'notifications/initialized' });
  return {
    url,
    ok: echoed,
    request: (serial) => ({ path: '/mcp', headers, body: toolCall('echo', serial) }),
    pid: proxy.child.pid,
  };
}

/** Rules that no echo call matches. Every tenth denies. */
export function otherRules(count) {
  return Array.from({ length: count }, (_, at) =>
    at % 10 === 9
      ? { deny: `echo:call:team-${at}/*` }
      : { allow: `echo:call:team-${at}/*`, mode: 'auto', delegatable: true },
  );
}
