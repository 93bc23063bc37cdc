import { Problem } from '@charter/contracts';
import { parse } from 'yaml';
import type { ActionSpec, ActionSpecs } from './schema.ts';

type Node = Record<string, unknown>;

const VERBS = { get: 'read', head: 'read', post: 'create', put: 'update', patch: 'update', delete: 'delete' };
const DEFINITIONS = '#/$defs/';

const isNode = (value: unknown): value is Node =>
  typeof value === 'object' && value !== null && !Array.isArray(value);
const nodeOf = (value: unknown): Node => (isNode(value) ? value : {});
const listOf = (value: unknown): unknown[] => (Array.isArray(value) ? value : []);

function target(document: Node, ref: string): Node {
  const found = ref
    .split('/')
    .slice(1)
    .map((key) => decodeURIComponent(key).replaceAll('~1', '/').replaceAll('~0', '~'))
    .reduce<unknown>((node, key) => (node as Node | undefined)?.[key], document);
  if (ref.startsWith('#/') && isNode(found)) return found;
  throw new Problem(
    'invalid',
    `The reference "${ref}" is not in the OpenAPI document. Bundle it into one file.`,
  );
}

function follow(document: Node, value: unknown): Node {
  let node = nodeOf(value);
  for (let hops = 0; typeof node.$ref === 'string'; hops++) {
    if (hops > 32) throw new Problem('invalid', `The reference "${node.$ref}" leads back to itself.`);
    node = target(document, node.$ref);
  }
  return node;
}

/** Turns an OpenAPI schema into JSON Schema, gathering what it refers to in `defs`. */
function toJsonSchema(document: Node, value: unknown, defs: Node): unknown {
  if (!isNode(value)) return value;
  if (typeof value.$ref === 'string') {
    const key = value.$ref.replace('#/components/schemas/', '').replace(/[^\w.-]/g, '_');
    if (!Object.hasOwn(defs, key)) {
      defs[key] = {};
      defs[key] = toJsonSchema(document, target(document, value.$ref), defs);
    }
    return { $ref: DEFINITIONS + key };
  }
  const convert = (child: unknown): unknown => toJsonSchema(document, child, defs);
  const schema: Node = {};
  for (const [key, child] of Object.entries(value)) {
    // A default here describes what the service does. Sending it would overwrite fields in an update.
    if (/^(x-|(default|examples?|nullable|discriminator|xml|externalDocs)$)/.test(key)) continue;
    if (/^(properties|patternProperties)$/.test(key))
      schema[key] = Object.fromEntries(
        Object.entries(nodeOf(child)).map(([name, at]) => [name, convert(at)]),
      );
    else if (/^(allOf|anyOf|oneOf|prefixItems)$/.test(key))
      schema[key === 'oneOf' && !value.anyOf ? 'anyOf' : key] = listOf(child).map(convert);
    else schema[key] = /^(items|additionalProperties|not|if|then|else)$/.test(key) ? convert(child) : child;
  }
  for (const [flag, bound] of [
    ['exclusiveMinimum', 'minimum'],
    ['exclusiveMaximum', 'maximum'],
  ] as const) {
    if (schema[flag] === true) schema[flag] = schema[bound];
    else if (schema[flag] === false) delete schema[flag];
  }
  if (Array.isArray(schema.required)) {
    const properties = nodeOf(value.properties);
    schema.required = schema.required.filter((name) => !follow(document, properties[name]).readOnly);
  }
  if (value.nullable !== true) return schema;
  if (typeof schema.type !== 'string') return { anyOf: [schema, { type: 'null' }] };
  return {
    ...schema,
    type: [schema.type, 'null'],
    ...(Array.isArray(schema.enum) && { enum: [...new Set([...schema.enum, null])] }),
  };
}

function toAction(
  document: Node,
  path: string,
  method: keyof typeof VERBS,
  item: Node,
): ActionSpec | undefined {
  const operation = nodeOf(item[method]);
  const defs: Node = {};
  const properties: Node = {};
  const required = new Set<string>();
  const query: string[] = [];
  for (const entry of [...listOf(item.parameters), ...listOf(operation.parameters)]) {
    const parameter = follow(document, entry);
    const name = String(parameter.name);
    if (parameter.in !== 'path' && parameter.in !== 'query') continue;
    const schema = nodeOf(toJsonSchema(document, parameter.schema, defs));
    properties[name] = { description: parameter.description, ...schema };
    if (parameter.required) required.add(name);
    if (parameter.in === 'query') query.push(name);
    if (parameter['x-multi-segment']) path = path.replace(`{${name}}`, `{+${name}}`);
  }

  const action: ActionSpec = {
    description: String(operation.summary ?? operation.description ?? `${method.toUpperCase()} ${path}`),
    request: `${method.toUpperCase()} ${path}`,
    permission: `${VERBS[method]}:${path.split('/').filter(Boolean).join('/') || 'root'}`,
    query,
  };
  let open = false;
  const requestBody = follow(document, operation.requestBody);
  const content = Object.entries(nodeOf(requestBody.content));
  const media =
    content.find(([type]) => type.includes('json')) ?? content.find(([type]) => type.includes('urlencoded'));
  if (media) {
    const body = nodeOf(toJsonSchema(document, follow(document, nodeOf(media[1]).schema), defs));
    const fields = Object.keys(nodeOf(body.properties));
    if (!media[0].includes('json')) action.encoding = 'form';
    if (fields.length > 0 && !body.allOf && fields.every((name) => !Object.hasOwn(properties, name))) {
      Object.assign(properties, body.properties);
      for (const name of listOf(body.required)) required.add(String(name));
      open = Boolean(body.additionalProperties);
    } else {
      properties.body = body;
      action.body = '{body}';
      if (requestBody.required) required.add('body');
    }
  } else if (content.length > 0) return undefined;

  action.input = { type: 'object', properties, required: [...required], additionalProperties: open };
  if (Object.keys(defs).length > 0) action.input.$defs = defs;
  return action;
}

function read(file: string, source: string): Node {
  let document: Node;
  try {
    const text = source.trim();
    document = nodeOf(/\.json$/i.test(file) ? JSON.parse(text) : parse(text, { merge: true }));
  } catch (error) {
    throw new Problem('invalid', `${file} cannot be read: ${(error as Error).message}`);
  }
  if (/^3(\.|$)/.test(String(document.openapi))) return document;
  throw new Problem('invalid', `${file} is not an OpenAPI 3 document. Convert a Swagger 2 file first.`);
}

/** One action for each operation that takes no body, JSON or a form, and the document's own address. */
export function importOpenApi(file: string, source: string): { url?: string; actions: ActionSpecs } {
  const document = read(file, source);
  const actions: ActionSpecs = {};
  for (const [path, entry] of Object.entries(nodeOf(document.paths))) {
    const item = follow(document, entry);
    for (const method of Object.keys(VERBS) as (keyof typeof VERBS)[]) {
      const action =
        path.startsWith('/') && item[method] ? toAction(document, path, method, item) : undefined;
      if (!action) continue;
      const name = String(nodeOf(item[method]).operationId ?? `${method} ${path}`)
        .replace(/[^\w.]+/g, '-')
        .replace(/^-|-$/g, '');
      if (Object.hasOwn(actions, name))
        throw new Problem('invalid', `Two operations in ${file} are named "${name}". Give each its own id.`);
      actions[name] = action;
    }
  }
  const server = nodeOf(listOf(document.servers)[0]);
  const url = String(server.url).replace(/\{(\w+)\}/g, (_, name: string) =>
    String(nodeOf(nodeOf(server.variables)[name]).default),
  );
  return { url: /^https?:\/\//.test(url) ? url : undefined, actions };
}
