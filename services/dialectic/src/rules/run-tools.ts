import { kindOf, type RunCall } from '@charter/contracts';
import type { Tool } from '@charter/models';

export type Input = Record<string, unknown>;

/** A tool as the gateway lists it. */
export interface Listed {
  name: string;
  description?: string;
  inputSchema: Input;
}

/** A call as it goes to the gateway. */
export interface Request {
  name: string;
  input: Input;
}

/** Verbs that do no harm when sent twice. `do` is among them because it carries an idempotency key. */
const REPEATABLE = [
  ...['do', 'wait', 'catalogue', 'find', 'can', 'permissions', 'status'],
  ...['signal', 'recall', 'request', 'end', 'follow'],
];

/** Every tool's description is paid for at every step, so a run is offered the verbs that work needs and no others. */
const VERBS = [
  ...REPEATABLE,
  ...['spawn', 'outcome', 'remember', 'record', 'ask', 'concern', 'suggest', 'prioritise', 'deliberate'],
];

const DESCRIPTIONS: Record<string, string> = {
  do: 'Take an action. `catalogue` lists them. If it needs approval, the answer comes once a person has decided.',
  wait: 'Wait for an action to end, and show its result.',
  request: 'Ask a person for a permission that you lack. The answer comes once they have decided.',
  follow: 'Wait for the run of a session that you spawned to end, and show its result.',
  spawn:
    'Start a session that holds only the permissions that you name, out of those that you may delegate. ' +
    'With `run: true` it works on its task by itself, and the answer is its result. ' +
    'Otherwise pass its id as `as` to another tool, to act as it.',
};

/** The run sets these itself. */
const WITHHELD: Record<string, string[]> = {
  do: ['idempotencyKey'],
  wait: ['wait'],
  follow: ['from', 'wait'],
};

export function isInput(value: unknown): value is Input {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

function without(fields: Input, verb: string): Input {
  return Object.fromEntries(Object.entries(fields).filter(([field]) => !WITHHELD[verb]?.includes(field)));
}

function isAction(tool: string): boolean {
  return tool.includes('__');
}

export function offer(listed: Listed[]): Tool[] {
  return listed.flatMap(({ name, description = '', inputSchema: input }) => {
    if (isAction(name)) return { name, description, input };
    if (!VERBS.includes(name)) return [];
    const properties = without(input.properties as Input, name);
    return { name, description: DESCRIPTIONS[name] ?? description, input: { ...input, properties } };
  });
}

/** `key` is the same each time that this call is sent. */
export function requestFor({ name, input }: RunCall, key: string): Request | { error: string } {
  if (!isInput(input)) return { error: "A tool's arguments must be one JSON object." };
  if (isAction(name))
    return { name: 'do', input: { action: name.replace('__', ':'), args: input, idempotencyKey: key } };
  if (!VERBS.includes(name)) return { error: 'There is no tool with that name.' };
  const own = name === 'do' ? { idempotencyKey: key } : name === 'wait' ? { wait: 0 } : {};
  return { name, input: { ...without(input, name), ...own } };
}

export function isRepeatable({ name }: Request): boolean {
  return REPEATABLE.includes(name);
}

/** What must end before the model is worth asking again. */
export function awaitedBy({ name, input }: Request, reply: Input): string | undefined {
  if (name === 'request') return reply.approval as string | undefined;
  const isOpen =
    name === 'spawn'
      ? input.run === true
      : ['do', 'wait', 'follow'].includes(name) &&
        ['pending', 'running', 'waiting'].includes(reply.state as string);
  return isOpen ? (reply.id as string | undefined) : undefined;
}

/** How to learn the way that it ended. */
export function sequelTo(awaited: string, { input: { as } }: Request): Request {
  if (kindOf(awaited) === 'ses') return { name: 'follow', input: { id: awaited, as } };
  if (kindOf(awaited) === 'act') return { name: 'wait', input: { id: awaited, wait: 0, as } };
  return { name: 'permissions', input: { as } };
}
