import { McpServer } from '@modelcontextprotocol/server';
import { serveStdio } from '@modelcontextprotocol/server/stdio';
import { z } from 'zod';
import { version } from '../version.baked.ts';

const name = z.string().describe("The note's name");

function reply(
  text: string,
  isError = false,
): { content: { type: 'text'; text: string }[]; isError: boolean } {
  return { content: [{ type: 'text', text }], isError };
}

/** Something harmless for the starter charter to govern. Its notes last as long as the process. */
export function serveExample(): void {
  const notes = new Map([
    ['welcome', 'Welcome to Charter. A rule let you read this at once. Writing a note waits for a person.'],
    ['private', 'The starter charter keeps agents out of this note.'],
  ]);
  serveStdio(() => {
    const server = new McpServer({ name: 'charter-example', version });
    const annotations = { readOnlyHint: true };
    server.registerTool(
      'list_notes',
      { description: 'List the names of the notes', inputSchema: z.object({}), annotations },
      () => reply([...notes.keys()].join('\n')),
    );
    server.registerTool(
      'read_note',
      { description: 'Read a note', inputSchema: z.object({ name }), annotations },
      (args) => reply(notes.get(args.name) ?? `There is no note named ${args.name}.`, !notes.has(args.name)),
    );
    server.registerTool(
      'write_note',
      { description: 'Create or replace a note', inputSchema: z.object({ name, text: z.string() }) },
      (args) => {
        notes.set(args.name, args.text);
        return reply(`Wrote ${args.name}.`);
      },
    );
    return server;
  });
}
