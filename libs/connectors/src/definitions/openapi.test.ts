import { expect, test } from '@jest/globals';
import { closedAfterTest, connect, run } from '../../testing/harness.ts';
import { startLoopback } from '../../testing/index.ts';
import { importOpenApi } from './openapi.ts';

const DOCUMENT = `\ufeffopenapi: 3.0.3
servers: [{ url: "https://{region}.pets.test/v1", variables: { region: { default: eu } } }]
paths:
  /pets/{id}:
    parameters: [{ $ref: "#/components/parameters/id" }]
    get: { summary: Show a pet }
    patch:
      operationId: pets/update
      parameters: [{ name: dry, in: query, schema: { type: boolean } }]
      requestBody: { content: { application/json: { schema: { $ref: "#/components/schemas/Pet" } } } }
    put:
      operationId: tag
      requestBody: { required: true, content: { application/json: { schema: { type: array } } } }
    post:
      requestBody: { content: { multipart/form-data: {} } }
components:
  parameters:
    id: { name: id, in: path, required: true, schema: { type: integer } }
  schemas:
    Pet:
      type: object
      required: [born]
      properties:
        born: { type: string, readOnly: true }
        age: { type: number, minimum: 0, exclusiveMinimum: true, nullable: true }
        public: { type: boolean, default: true }
        mother: { $ref: "#/components/schemas/Pet" }
`.replaceAll('\n', '\r\n');

test('operations become actions with permissions from their method and path', async () => {
  expect(importOpenApi('pets.yaml', DOCUMENT).url).toBe('https://eu.pets.test/v1');
  const config = { kind: 'openapi', document: 'pets.yaml', actions: { tag: { permission: 'tag:{id}' } } };
  expect(await connect('zoo', config, {}, { 'pets.yaml': DOCUMENT }).actions()).toMatchObject([
    { name: 'get-pets-id', description: 'Show a pet', permission: 'zoo:read:pets/{id}', effect: false },
    { name: 'tag', permission: 'zoo:tag:{id}', effect: true },
    { name: 'pets-update', pattern: 'zoo:update:pets/*', effect: true },
  ]);
});

test("arguments go where the document says, and the service's defaults are not sent", async () => {
  const server = closedAfterTest(await startLoopback(() => ({})));
  const zoo = connect(
    'zoo',
    { kind: 'openapi', document: 'pets.yaml', url: server.url },
    {},
    { 'pets.yaml': DOCUMENT },
  );
  await run(zoo, 'pets-update', { id: '1', dry: 'true', age: null, mother: { age: '3' } });
  await run(zoo, 'tag', { id: 1, body: ['a'] });
  expect(server.requests.map(({ url, body }) => [url, body])).toEqual([
    ['/pets/1?dry=true', { age: null, mother: { age: 3 } }],
    ['/pets/1', ['a']],
  ]);
  await expect(zoo.prepare('pets-update', { id: 1, age: 0 })).rejects.toThrow('"age" must be > 0');
});

test.each([
  ['swagger: "2.0"', 'not an OpenAPI 3 document'],
  ['a: [', 'cannot be read'],
  ['openapi: 3.1.0\npaths: { /a: { $ref: "other.yaml#/a" } }', 'Bundle it into one file'],
])('%j is refused', (source, message) => expect(() => importOpenApi('api.yaml', source)).toThrow(message));
