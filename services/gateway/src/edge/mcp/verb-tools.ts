import { verbs, type Verb } from '@charter/contracts';
import type { Tool } from '@modelcontextprotocol/server';
import { z } from 'zod';

/** MCP clients commonly give up after a minute, and some after half of one. */
export const WAIT_SECONDS = 25;

const AS = {
  type: 'string',
  description: 'The id of a session that you spawned, to do this as that session',
};

const NOTES = new Map<unknown, string>([
  [
    verbs.act,
    ' `catalogue` lists the actions. One that needs approval returns at once, with an id for `wait`.',
  ],
  [verbs.wait, ' If it is still pending when the time is up, call this again.'],
  [verbs.request, ' `can` shows when it has been granted.'],
  [verbs.spawn, ' Pass the id that it returns as `as` to `do` or any other verb, to act as that session.'],
]);

/** Every verb that a session can use, by the name of its tool. */
export const VERB_TOOLS: ReadonlyMap<string, Verb> = new Map(
  (Object.values(verbs) as Verb[])
    .filter((verb) => verb.callers.includes('session') && verb.tool !== false)
    .map((verb) => [verb.name.replaceAll(' ', '_'), verb]),
);

/** What an agent with `tier: manager` has besides. */
export const REVIEW_TOOLS: ReadonlyMap<string, Verb> = new Map(
  ([verbs.proposals, verbs.approve, verbs.reject] as unknown as Verb[]).map((verb) => [verb.name, verb]),
);

function describe([name, verb]: [string, Verb]): Tool {
  const { $schema, ...schema } = z.toJSONSchema(verb.input, { io: 'input', unrepresentable: 'any' });
  const properties: Record<string, unknown> = { ...schema.properties, as: AS };
  if (verb.name === verbs.wait.name)
    properties.wait = { ...(properties.wait as object), default: WAIT_SECONDS };
  return {
    name,
    description: `${verb.summary}.${NOTES.get(verb) ?? ''}`,
    inputSchema: { ...schema, properties } as Tool['inputSchema'],
    annotations: { readOnlyHint: verb.method === 'GET' || verb.name === verbs.can.name },
  };
}

export function reviewTools(): Tool[] {
  return [...REVIEW_TOOLS].map(describe);
}

let described: Tool[] | undefined;

export function verbTools(): Tool[] {
  return (described ??= [...VERB_TOOLS].map(describe));
}
