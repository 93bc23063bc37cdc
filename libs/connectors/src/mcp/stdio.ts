import { delimiter, dirname } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { Problem } from '@charter/contracts';
import { traceHeaders } from '@charter/telemetry';
import { ProtocolError } from '@modelcontextprotocol/client';
import { getDefaultEnvironment } from '@modelcontextprotocol/client/stdio';
import type { ConnectorContext } from '../connector.ts';
import type { ConfigOf } from '../definitions/schema.ts';
import { type Dial, type Link, type LinkEvents, UpstreamClient } from './link.ts';
import { StdioTransport } from './stdio-transport.ts';

async function environmentOf(
  config: ConfigOf<'mcp'>,
  context: ConnectorContext,
): Promise<Record<string, string>> {
  const env = getDefaultEnvironment();
  for (const name of ['LANG', 'TMPDIR', 'TZ']) if (process.env[name]) env[name] = process.env[name];
  // A server that needs Node finds ours if the machine has no other.
  env.PATH = [env.PATH ?? [], dirname(process.execPath)].flat().join(delimiter);
  if (config.secret)
    env[config.secret.toUpperCase().replace(/\W/g, '_')] = await context.secret(config.secret);
  for (const [name, value] of Object.entries(config.env ?? {}))
    env[name] = typeof value === 'string' ? value : await context.secret(value.secret);
  return env;
}

export function dialStdio(config: ConfigOf<'mcp'>, context: ConnectorContext): Dial {
  const [program, ...rest] = config.command!;
  const command = program === 'charter' ? [process.execPath, process.argv[1]!, ...rest] : config.command!;

  async function dial(mode: 'legacy' | 'auto', events: LinkEvents, timeout: number): Promise<Link> {
    const env = await environmentOf(config, context);
    const transport = new StdioTransport(command, env);
    const client = new UpstreamClient(mode, events);
    try {
      await client.connect(transport, { timeout });
    } catch (error) {
      const { ended } = transport;
      await transport.close();
      if (error instanceof ProtocolError && mode === 'legacy') return dial('auto', events, timeout);
      const advice = ended?.includes('not found') ? '' : ' Run it by hand to see what it prints.';
      throw new Problem(
        'upstream',
        `"${program}" ${ended ?? 'did not complete the MCP handshake'}.${advice}`,
      );
    }
    client.onclose = events.lost;
    const { envelope } = client;
    return {
      client,
      call(tool, args, within) {
        const trace = traceHeaders();
        const _meta = trace ? { ...envelope, ...trace } : envelope;
        return transport.call({ name: tool.name, arguments: args, _meta }, within);
      },
      current: async () => isDeepStrictEqual(env, await environmentOf(config, context)),
    };
  }

  // The old handshake goes first: some old servers exit or fall silent when probed, and new ones refuse politely.
  return (events, timeout) => dial('legacy', events, timeout);
}
