import { z } from 'zod';
import type { Caller } from '../caller.ts';
import { LIMITS } from '../limits.ts';
import type { Message, ServiceName } from '../message.ts';

export interface VerbRequest<Input, Kind extends Caller['kind'] = Caller['kind']> {
  caller: Extract<Caller, { kind: Kind }>;
  input: Input;
}

/**
 * Something that a user can ask for. Its HTTP route, OpenAPI entry, MCP tool, command and client method all
 * derive from this one definition. It is also the bus message that its service answers.
 */
export interface Verb<
  Input extends z.ZodObject = z.ZodObject,
  Output extends z.ZodType = z.ZodType,
  Kind extends Caller['kind'] = Caller['kind'],
> extends Message<VerbRequest<z.output<Input>, Kind>, z.output<Output>> {
  readonly service: ServiceName;
  /** The command's words, such as `token create`. */
  readonly name: string;
  readonly summary: string;
  /** Whole command lines. */
  readonly examples: readonly string[];
  readonly method: 'GET' | 'POST' | 'PUT' | 'DELETE';
  /** `:name` takes that input field. The other fields form the query of a GET or DELETE, else the body. */
  readonly path: string;
  readonly callers: readonly Kind[];
  readonly input: Input;
  readonly output: Output;
  /** Input fields that the command takes as arguments, in order. The others become options. */
  readonly positional?: readonly string[];
  /** It decides or grants, so under a saved login the command asks for confirmation at a terminal. */
  readonly confirm?: true;
  /** Sessions reach it, yet it is no MCP tool: an agent can never succeed at it, or has no use for it. */
  readonly tool?: false;
  /** The largest request body, where that is not `LIMITS.requestBytes`. */
  readonly bodyLimit?: number;
}

export type InputOf<V extends { input: z.ZodType }> = z.input<V['input']>;
export type OutputOf<V extends { output: z.ZodType }> = z.output<V['output']>;

export function verb<Input extends z.ZodObject, Output extends z.ZodType, Kind extends Caller['kind']>(
  definition: Verb<Input, Output, Kind>,
): Verb<Input, Output, Kind> {
  return definition;
}

export const id = z.string().regex(/^[\w.:@+-]{1,200}$/, 'is not an id');
export const name = z.string().min(1).max(200);
export const prose = z.string().max(100_000);
export const permission = z.string().min(1).max(4_096);
export const time = z.string().describe('ISO 8601, in UTC');
export const args = z.record(z.string(), z.unknown());
/** A query carries `true` and `false` as text. */
export const flag = z.union([z.boolean(), z.stringbool()]);
export const moment = z.string().max(100).describe('A time or an age, such as 2027-01-31 or 24h');

export const paging = {
  limit: z.coerce.number().int().min(1).max(LIMITS.pageSize).default(100).describe('Items in one page'),
  cursor: z.string().max(500).optional().describe('The `next` of the page before'),
};

export function listOf<Item extends z.ZodType>(
  item: Item,
): z.ZodObject<{ items: z.ZodArray<Item>; next: z.ZodOptional<z.ZodString> }> {
  return z.object({ items: z.array(item), next: z.string().optional() });
}
