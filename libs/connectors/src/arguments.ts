import { LIMITS, Problem } from '@charter/contracts';
import type { ErrorObject, ValidateFunction } from 'ajv';
import type { Args } from './connector.ts';
import { suggestion } from './definitions/actions.ts';
import { compileSchema } from './definitions/json-schema.ts';
import { valueAt } from './definitions/template.ts';

interface Schema {
  $ref?: string;
  type?: string | string[];
  default?: unknown;
  properties?: Record<string, Schema>;
  items?: Schema;
  anyOf?: Schema[];
  oneOf?: Schema[];
  allOf?: Schema[];
}

const NUMBER = /^-?(0|[1-9]\d*)(\.\d+)?$/;

/** The schema and everything that it defers to. */
function alternatives(schema: Schema, root: Schema, depth = 0): Schema[] {
  const { $ref, anyOf, oneOf, allOf } = schema;
  if (!($ref ?? anyOf ?? oneOf ?? allOf) || depth > 4) return [schema];
  const referred = $ref?.split('/').slice(1).reduce<unknown>(valueAt, root) as Schema | undefined;
  const others = [referred ?? [], anyOf ?? [], oneOf ?? [], allOf ?? []].flat();
  return [schema, ...others.flatMap((other) => alternatives(other, root, depth + 1))];
}

/** Converts only where the schema rules out the value as it is, and nothing is lost. */
function convert(value: string | number, types: string[]): unknown {
  const numeric = types.includes('number') || types.includes('integer');
  if (typeof value === 'number') {
    if (numeric) return value;
    if (types.includes('string')) return Number.isSafeInteger(value) ? String(value) : value;
  } else {
    if (types.includes('string')) return value;
    if (numeric && NUMBER.test(value) && Math.abs(Number(value)) <= Number.MAX_SAFE_INTEGER)
      return Number(value);
    if (types.includes('boolean') && (value === 'true' || value === 'false')) return value === 'true';
    if ((types.includes('array') || types.includes('object')) && /^\s*[[{]/.test(value)) {
      try {
        return JSON.parse(value);
      } catch {
        return value;
      }
    }
  }
  return types.includes('array') ? [value] : value;
}

/** A copy with defaults filled in and text converted. */
function complete(given: unknown, schema: Schema | undefined, root: Schema, depth: number): unknown {
  if (typeof given === 'string' && schema?.type === 'string') return given;
  if (depth > LIMITS.nesting)
    throw new Problem('invalid', `Arguments may nest ${LIMITS.nesting} levels deep.`);
  const schemas = schema ? alternatives(schema, root) : [];
  const value =
    typeof given === 'string' || typeof given === 'number'
      ? convert(
          given,
          schemas.flatMap((each) => each.type ?? []),
        )
      : given;
  if (typeof value !== 'object' || value === null) return value;
  if (Array.isArray(value)) {
    const items = schemas.find((each) => each.items)?.items;
    return value.map((item) => complete(item, items, root, depth + 1));
  }

  // With several shapes on offer, it is not known whose types and defaults apply.
  const shapes = schemas.filter((each) => each.properties);
  const properties = (shapes.length === 1 || schema?.properties ? shapes[0]!.properties : undefined) ?? {};
  const copy: Args = {};
  for (const key of Object.keys(value)) {
    if (key === '__proto__') throw new Problem('invalid', 'An argument cannot be named "__proto__".');
    const item = (value as Args)[key];
    if (item !== undefined) copy[key] = complete(item, properties[key], root, depth + 1);
  }
  if (depth === 0 || shapes.length > 0) refuseLookAlikes(copy, properties);
  for (const key in properties) {
    const fallback = properties[key]?.default ?? null;
    if (fallback !== null && !Object.hasOwn(copy, key))
      copy[key] = complete(fallback, properties[key], root, depth + 1);
  }
  return copy;
}

/** Many servers read JSON keys in any letter case, so `Amount` could override the `amount` that a rule judged. */
function refuseLookAlikes(args: Args, declared: Record<string, unknown>): void {
  const undeclared = Object.keys(args).filter((key) => !Object.hasOwn(declared, key));
  if (undeclared.length === 0) return;
  const fold = (key: string): string => key.toUpperCase().toLowerCase();
  const seen = new Map(Object.keys(declared).map((key) => [fold(key), key]));
  for (const key of undeclared) {
    const twin = seen.get(fold(key));
    if (twin)
      throw new Problem('invalid', `"${key}" differs from "${twin}" only in letter case. Use "${twin}".`);
    seen.set(fold(key), key);
  }
}

function explain({ instancePath, keyword, params, message }: ErrorObject, known: string[]): string {
  const path = instancePath.split('/').slice(1);
  const named = (...more: string[]): string => `"${[...path, ...more].join('.')}"`;
  if (keyword === 'required') return `${named(params.missingProperty)} is required.`;
  if (keyword === 'additionalProperties') {
    const hint = path.length === 0 ? suggestion(params.additionalProperty, known) : '';
    return `${named(params.additionalProperty)} is not an argument of this action.${hint}`;
  }
  const allowed = keyword === 'enum' ? `: ${params.allowedValues.join(', ')}` : '';
  return `${path.length > 0 ? named() : 'The arguments'} ${message}${allowed}.`;
}

/** Gives a function from a caller's arguments to final ones. The schema is compiled on first use. */
export function argumentChecker(input: Record<string, unknown>): (args: Args) => Args {
  const schema: Schema = input;
  const declared = schema.properties ?? {};
  let validate: ValidateFunction | undefined;
  return (given) => {
    validate ??= compileSchema(input, "This action's input schema");
    const args = complete(given, schema, schema, 0) as Args;
    if (!validate(args)) throw new Problem('invalid', explain(validate.errors![0]!, Object.keys(declared)));
    return args;
  };
}
