import { readFileSync, writeFileSync } from 'node:fs';
import { expect, test } from '@jest/globals';
import { integrationSchema, permissionPatterns } from './definitions.ts';
import { parse } from 'yaml';
import { KNOWN_INTEGRATIONS } from './index.ts';

const PAGE = 'docs/integrations.md';
const [written, generated] = readFileSync(PAGE, 'utf8').split(/(?<=<!-- Generated.*-->\n)/);

function row(integration, { name, description, input, permission, price }) {
  const args = Object.keys(input.properties).map(
    (key) => `\`${key}${input.required.includes(key) ? '' : '?'}\``,
  );
  const cost = price > 0 ? ` $${price} a call.` : '';
  return `| \`${integration}:${name}\` | ${args.join(' ')} | \`${permission}\` | ${description}${cost} |\n`;
}

test('the manual lists every built-in action', () => {
  const rows = KNOWN_INTEGRATIONS.flatMap(({ name, actions }) => actions.map((action) => row(name, action)));
  const table = `\n<!-- prettier-ignore -->\n| Action | Arguments | Permission | What it does |\n|---|---|---|---|\n${rows.join('')}`;
  if (process.env.UPDATE_DOCS) writeFileSync(PAGE, written + table);
  expect(process.env.UPDATE_DOCS ? table : generated).toBe(table);
});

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
