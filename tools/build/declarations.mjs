// The type declarations of the package's client. They stand alone: a user needs neither zod nor our sources.
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { transform } from '@swc/core';
import { z } from 'zod';
import { evaluate } from './plugins.mjs';

const HAND_WRITTEN = ['index', 'client', 'http-transport', 'wire'];

function comment(text) {
  return text ? `/** ${text.replaceAll('*/', '*\\/')} */ ` : '';
}

function objectType({ properties, required = [], additionalProperties }) {
  if (!properties) return `Record<string, ${typeOf(additionalProperties ?? {})}>`;
  const fields = Object.entries(properties).map(
    ([name, field]) =>
      `${comment(field.description)}${JSON.stringify(name)}${required.includes(name) ? '' : '?'}: ${typeOf(field)};`,
  );
  return fields.length > 0 ? `{ ${fields.join(' ')} }` : 'Record<string, never>';
}

function typeOf(schema) {
  const { type, items = {} } = schema;
  const literals = schema.enum ?? ('const' in schema ? [schema.const] : undefined);
  if (literals) return literals.map((value) => JSON.stringify(value)).join(' | ');
  const branches =
    schema.anyOf ?? schema.oneOf ?? (Array.isArray(type) && type.map((one) => ({ ...schema, type: one })));
  if (branches) return branches.map(typeOf).join(' | ');
  if (type === 'object') return objectType(schema);
  if (type === 'array') return `Array<${typeOf(items)}>`;
  return type === 'integer' ? 'number' : (type ?? 'unknown');
}

async function verbTypes() {
  const { verbs } = await evaluate('libs/contracts/src/index.ts');
  const shape = (verb, io) => typeOf(z.toJSONSchema(verb[io], { io, unrepresentable: 'any' }));
  const entries = Object.entries(verbs).map(
    ([key, verb]) =>
      `  ${comment(verb.summary)}${key}: { input: ${shape(verb, 'input')}; output: ${shape(verb, 'output')} };`,
  );
  return `interface Verbs {\n${entries.join('\n')}\n}
export type VerbKey = keyof Verbs;
export type Input<Key extends VerbKey> = Verbs[Key]['input'];
export type Output<Key extends VerbKey> = Verbs[Key]['output'];\n`;
}

async function declarationOf(name) {
  const { output } = await transform(await readFile(`libs/client/src/${name}.ts`, 'utf8'), {
    filename: `${name}.ts`,
    swcrc: false,
    jsc: { target: 'es2024', parser: { syntax: 'typescript' }, experimental: { emitIsolatedDts: true } },
  });
  return JSON.parse(output).__swc_isolated_declarations__;
}

export async function declarations(folder) {
  const file = (name, contents) => ({ path: join(folder, `${name}.d.ts`), contents });
  const written = HAND_WRITTEN.map(async (name) => file(name, await declarationOf(name)));
  return [file('verb-types', await verbTypes()), ...(await Promise.all(written))];
}
