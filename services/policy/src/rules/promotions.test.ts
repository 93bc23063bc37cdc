import { rulesOf } from '@charter/authority';
import { covers, matches, narrowestOver } from '@charter/permissions';
import { expect, test } from '@jest/globals';
import * as fc from 'fast-check';
import { checkFolder } from '../checked-folder.ts';
import { withPromotion } from './promotions.ts';

const HEAD = `org: acme
members: { louis: { tier: executive } }
integrations:
  crm: { kind: http, url: "http://127.0.0.1", actions: { pay: { request: "POST /{to}", permission: "pay:{to}" } } }
agents:
  clerk:
`;

function promote(text: string, pattern: string) {
  const files = { 'charter.yaml': text };
  const from = rulesOf(checkFolder({ files }).charter, 'default', 'clerk').at(-1)!.id;
  const promotion = {
    op: 'promote',
    workspace: 'default',
    agent: 'clerk',
    from,
    pattern,
    stage: 2,
    earned: 'prp_1',
  };
  return withPromotion(files, promotion as never)!['charter.yaml'];
}

const ADDED = '- { allow: "crm:pay:ann", mode: auto, attention: inform, earned: prp_1 }';

test.each([
  [
    'a line',
    '    permissions:\n      - { allow: "crm:pay:*" } # why\n# end\n',
    'ann',
    `    permissions:\n      - { allow: "crm:pay:*" } # why\n      ${ADDED}\n# end\n`,
  ],
  [
    'no indent or last newline',
    '    permissions:\n    - deny: crm:pay:x\n    - allow: crm:pay:*',
    'ann',
    `    permissions:\n    - deny: crm:pay:x\n    - allow: crm:pay:*\n    ${ADDED}`,
  ],
  [
    'a block, in place',
    '    permissions:\n      - allow: crm:pay:*\n        mode: approve # why\n',
    '*',
    '    permissions:\n      - allow: crm:pay:*\n        mode: auto # why\n        attention: inform\n        earned: prp_1\n',
  ],
  [
    'braces, in place',
    '    permissions: [{ allow: "crm:pay:*" }] # why\n',
    '*',
    '    permissions: [{ allow: "crm:pay:*", mode: auto, attention: inform, earned: prp_1 }] # why\n',
  ],
])('a promotion keeps the rest of the file: %s', (_, before, to, after) => {
  const fromWindows = (text: string) => `\uFEFF${text.replaceAll('\n', '\r\n')}`;
  expect(promote(HEAD + before, `crm:pay:${to}`)).toBe(HEAD + after);
  expect(promote(fromWindows(HEAD + before), `crm:pay:${to}`)).toBe(fromWindows(HEAD + after));
});

test('a promotion that an anchor would carry to another agent is refused', () => {
  const text = `${HEAD}    permissions: &shared\n      - allow: crm:pay:*\n  other: { permissions: *shared }\n`;
  expect(() => promote(text, 'crm:pay:ann')).toThrow('anchor');
});

test('no pattern that covers a record is narrower than the one proposed', () => {
  const path = (...segments: string[]) =>
    fc
      .array(fc.constantFrom(...segments), { minLength: 1, maxLength: 3 })
      .map((parts) => `crm:pay:${parts.join('/')}`);
  fc.assert(
    fc.property(
      fc.array(path('a', 'b'), { minLength: 1, maxLength: 6 }),
      path('a', 'b', '*', '*'),
      (record, rival) => {
        const patterns = narrowestOver(record);
        expect(record.every((one) => patterns.some((pattern) => matches(pattern, one)))).toBe(true);
        if (record.every((one) => matches(rival, one)))
          expect(patterns.every((one) => covers(rival, one))).toBe(true);
      },
    ),
    { seed: 8, numRuns: 2_000 },
  );
});
