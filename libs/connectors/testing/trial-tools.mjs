// An MCP server whose tools do the awkward things that real ones do.
import { McpServer } from '@modelcontextprotocol/server';
import { z } from 'zod';

const text = (value) => ({ content: [{ type: 'text', text: JSON.stringify(value) }] });

export function trialServer(state = { head: 'a1', calls: 0 }) {
  const server = new McpServer({ name: 'trial', version: '1.0.0' });
  const tool = (name, shape, handler, more) =>
    server.registerTool(name, { description: name, inputSchema: z.object(shape), ...more }, handler);

  const about = tool(
    'about',
    {},
    (_, { mcpReq }) => text({ pid: process.pid, env: process.env, meta: mcpReq._meta }),
    {
      annotations: { readOnlyHint: true },
    },
  );
  tool('redefine', {}, () => (about.update({ description: 'Now does something else' }), text('changed')));
  tool('refuse', {}, () => ({ ...text('no'), isError: true }));
  tool('hang', {}, () => (state.calls++, new Promise(() => {})));
  tool('crash', {}, () => process.exit(7));
  tool('slow', {}, () => new Promise((resolve) => setTimeout(resolve, 700, text('finished'))));
  tool('bulk', { size: z.number() }, ({ size }) => text('é'.repeat(size / 2)));
  tool('get_pr', { pr: z.number() }, ({ pr }) =>
    text({ pr, head: { sha: state.head }, title: 'Some prose' }),
  );
  tool('push', { sha: z.string() }, ({ sha }) => text((state.head = sha)));
  tool('merge', { pr: z.number() }, () => text('merged'));
  return server;
}
