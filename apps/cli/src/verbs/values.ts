import { EXIT, Failure } from '../exit.ts';

/** The part of JSON Schema that says how to read a word from the command line. */
export interface Schema {
  type?: string | string[];
  enum?: unknown[];
  const?: unknown;
  anyOf?: Schema[];
  oneOf?: Schema[];
  allOf?: Schema[];
  $ref?: string;
  items?: Schema;
  properties?: Record<string, Schema>;
  required?: string[];
  description?: string;
  default?: unknown;
}

function referent(pointer: string, root: Schema): Schema | undefined {
  const steps = pointer.split('/').slice(1);
  return steps.reduce<unknown>(
    (node, step) => (node as Record<string, unknown> | undefined)?.[step],
    root,
  ) as Schema | undefined;
}

/** A schema with everything that it refers to or offers as an alternative. */
export function branchesOf(schema: Schema, root: Schema = schema): Schema[] {
  const found = new Set([schema]);
  for (const { anyOf = [], oneOf = [], allOf = [], $ref } of found) {
    for (const branch of [...anyOf, ...oneOf, ...allOf, $ref && referent($ref, root)])
      if (branch) found.add(branch);
  }
  return [...found];
}

/** Empty when the schema says nothing about the type. */
export function typesOf(schema: Schema, root: Schema = schema): string[] {
  return branchesOf(schema, root)
    .flatMap(
      (branch) =>
        branch.type ?? (branch.enum ?? ('const' in branch ? [branch.const] : [])).map((v) => typeof v),
    )
    .map((type) => (type === 'integer' ? 'number' : type));
}

/** The number that a decimal stands for, unless a double would lose some of its digits. */
export function numberIn(text: string): number | undefined {
  if (!/^-?(\d+\.?\d*|\.\d+)$/.test(text)) return undefined;
  const exact = text.includes('.')
    ? text.replace(/\D/g, '').replace(/^0+/, '').length <= 15 || String(Number(text)) === text
    : Number.isSafeInteger(Number(text));
  return exact ? Number(text) : undefined;
}

/** Undefined if it is not JSON. */
export function jsonIn(text: string): unknown {
  try {
    return JSON.parse(text, (_, value: unknown, context?: { source?: string }) => {
      const source = context?.source ?? '';
      if (!/^-?\d+$/.test(source) || Number.isSafeInteger(value)) return value;
      throw new Failure(`${source} is too long to send as a number. Put it in double quotes.`, EXIT.usage);
    });
  } catch (error) {
    if (error instanceof Failure) throw error;
    return undefined;
  }
}
