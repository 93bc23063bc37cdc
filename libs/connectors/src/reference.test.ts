import { readFileSync } from 'node:fs';
import { expect, test } from '@jest/globals';
import { integrationSchema, permissionPatterns } from './definitions.ts';
import { parse } from 'yaml';

const written = readFileSync('docs/integrations.md', 'utf8');

test("the manual's examples are valid integrations", () => {
  const files = {
    'apis/pets.yaml':
      '{openapi: 3.1.0, servers: [{url: "https://pets.test"}], paths: {/pets: {post: {operationId: searchPets}}}}',
  };
  const examples = [...written.matchAll(/```yaml\n(.*?)```/gs)].flatMap(([, text]) =>
    Object.entries(parse(text)),
  );
  expect(examples.length).toBeGreaterThan(10);
  for (const [name, config] of examples)
    expect(permissionPatterns(name, integrationSchema.parse(config), files)).not.toEqual([]);
});
