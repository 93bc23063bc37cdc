import { ACTION_STATES, httpStatusOf, verbs, type Verb } from '@charter/contracts';
import { z } from 'zod';

const PATH_FIELD = /:(\w+)/g;
const WORKSPACE = { name: 'Charter-Workspace', in: 'header', schema: { type: 'string' } };

const problem = z.object({
  type: z.string(),
  title: z.string(),
  status: z.number(),
  code: z.string(),
  detail: z.string(),
});

export function hasQuery({ method }: Verb): boolean {
  return method === 'GET' || method === 'DELETE';
}

function schemaOf(type: z.ZodType, io: 'input' | 'output'): z.core.JSONSchema.JSONSchema {
  const { $schema, ...schema } = z.toJSONSchema(type, { io });
  return schema;
}

function responsesOf(verb: Verb): object {
  const problems = { 'application/problem+json': { schema: { $ref: '#/components/schemas/Problem' } } };
  const content = { 'application/json': { schema: schemaOf(verb.output, 'output') } };
  const isAction = verb.name === verbs.act.name || verb.name === verbs.wait.name;
  const byStatus = Map.groupBy(isAction ? ACTION_STATES : [], httpStatusOf);
  return {
    200: { description: 'Done', content },
    ...Object.fromEntries(
      byStatus.entries().map(([status, states]) => [
        status,
        {
          description: `The action is ${states.join(' or ')}`,
          content: status < 400 ? content : { ...content, ...problems },
        },
      ]),
    ),
    default: { description: 'A problem, which names its cause', content: problems },
  };
}

function operationOf(verb: Verb): object {
  const { properties = {}, required = [] } = schemaOf(verb.input, 'input');
  const inPath = [...verb.path.matchAll(PATH_FIELD)].map(([, name]) => name);
  const placeOf = (name: string): string =>
    inPath.includes(name) ? 'path' : name === 'idempotencyKey' ? 'header' : hasQuery(verb) ? 'query' : 'body';
  const fields = Object.entries(properties);
  const parameters = fields
    .filter(([name]) => placeOf(name) !== 'body')
    .map(([name, schema]) => ({
      name: placeOf(name) === 'header' ? 'Idempotency-Key' : name,
      in: placeOf(name),
      required: required.includes(name),
      schema,
    }));
  const schema = {
    type: 'object',
    properties: Object.fromEntries(fields.filter(([name]) => placeOf(name) === 'body')),
    required: required.filter((name) => placeOf(name) === 'body'),
    additionalProperties: false,
  };
  return {
    operationId: verb.name.replaceAll(' ', '-'),
    summary: verb.summary,
    parameters: [...parameters, WORKSPACE],
    requestBody: hasQuery(verb)
      ? undefined
      : { required: schema.required.length > 0, content: { 'application/json': { schema } } },
    responses: responsesOf(verb),
  };
}

export function openApiDocument(all: readonly Verb[]): object {
  const byPath = Map.groupBy(all, ({ path }) => path.replace(PATH_FIELD, '{$1}'));
  return {
    openapi: '3.1.0',
    info: { title: 'Charter', version: '1' },
    security: [{ token: [] }],
    paths: Object.fromEntries(
      byPath
        .entries()
        .map(([path, group]) => [
          path,
          Object.fromEntries(group.map((verb) => [verb.method.toLowerCase(), operationOf(verb)])),
        ]),
    ),
    components: {
      securitySchemes: { token: { type: 'http', scheme: 'bearer' } },
      schemas: { Problem: schemaOf(problem, 'output') },
    },
  };
}
