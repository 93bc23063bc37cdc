import type { VerbKey } from '@charter/client';
import type { Verb } from '@charter/contracts';
import { z } from 'zod';
import { typesOf, type Schema } from './values.ts';

export interface Field {
  name: string;
  /** Of the value, or of each item if `repeated`. */
  kind: 'text' | 'number' | 'flag' | 'json';
  repeated: boolean;
  required: boolean;
  description: string;
  choices?: string[];
  default?: unknown;
}

/** What the command line needs to know of a verb, as plain JSON. */
export interface VerbSpec extends Pick<Verb, 'name' | 'summary' | 'examples' | 'confirm'> {
  key: VerbKey;
  positional: readonly string[];
  fields: Field[];
}

function kindOf(schema: Schema): Field['kind'] {
  const types = typesOf(schema);
  if (types.includes('boolean')) return 'flag';
  if (types.includes('string')) return 'text';
  return types.includes('number') ? 'number' : 'json';
}

export function describeVerb(key: VerbKey, verb: Verb): VerbSpec {
  const { name, summary, examples, confirm, positional = [] } = verb;
  const input = z.toJSONSchema(verb.input, { io: 'input', unrepresentable: 'any' }) as Schema;
  const fields = Object.entries(input.properties ?? {}).map(([field, schema]): Field => {
    const repeated = schema.type === 'array';
    const each = repeated ? (schema.items ?? {}) : schema;
    return {
      name: field,
      kind: kindOf(each),
      repeated,
      required: input.required?.includes(field) ?? false,
      description: schema.description ?? '',
      choices: repeated ? undefined : schema.enum?.map(String),
      default: schema.default,
    };
  });
  return { key, name, summary, examples, confirm, positional, fields };
}
