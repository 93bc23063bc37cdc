import { describe, expect, test } from '@jest/globals';
import * as fc from 'fast-check';
import { z } from 'zod';
import * as definitions from './definitions.ts';

const { fillJson, fillPath, fillPermission, fillText, integrationSchema, normalisePattern } = definitions;
const patterns = (config, files = {}) =>
  definitions.permissionPatterns('x', integrationSchema.parse(config), files);
const http = (actions) => ({ kind: 'http', url: 'https://crm.example.com', actions });

describe('templates', () => {
  test.each([
    '..',
    '.',
    '',
    'a/b',
    '../../admin',
    '..;x',
    'a\\b',
    'a\nb',
    'a\u202eb',
    ' a',
    '\ud800',
    {},
    null,
  ])('{x} refuses %j', (x) => {
    expect(() => fillPath('/orders/{x}', { x })).toThrow('"x"');
    expect(() => fillPermission('crm:read:orders/{x}', { x })).toThrow('"x"');
  });

  test.each(['a/../b', 'a//b', 'a/', '//a', '/', '/a/./b', 'a/*', '*'])(
    '{+x} in a permission refuses %j',
    (x) => {
      expect(() => fillPermission('files:write:{+x}', { x })).toThrow('"x"');
    },
  );

  test('only the start of a resource may be absolute', () => {
    expect(fillPermission('files:write:{+x}', { x: '/srv/my docs/a.txt' })).toBe(
      'files:write:/srv/my docs/a.txt',
    );
    expect(() => fillPermission('files:write:docs/{+x}', { x: '/a' })).toThrow('empty segment');
  });

  test('dotted paths reach own properties only, and values are not filled again', () => {
    const event = { repository: { full_name: 'acme/api' }, title: '{number} $&', number: 4 };
    expect(fillPermission('github:*:{+repository.full_name}/pulls/{number}', event)).toBe(
      'github:*:acme/api/pulls/4',
    );
    expect(fillText('See {title}', event)).toBe('See {number} $&');
    expect(() => fillText('{repository.constructor.name}', event)).toThrow('is required');
    expect(fillJson({ n: '{number}', s: ['#{number}'], gone: '{absent}' }, event)).toEqual({
      n: 4,
      s: ['#4'],
    });
  });

  test('any value is refused, or arrives as exactly one segment', async () => {
    const piece = fc.constantFrom('.', '/', '%', '2e', '2F', '?', '#', '\\', 'a', ' ', '\t', 'é', ';');
    await fc.assert(
      fc.property(fc.string({ unit: piece, maxLength: 5 }), (x) => {
        let path;
        try {
          path = fillPath('/a/{x}/b', { x });
        } catch (error) {
          return expect(error.code).toBe('invalid');
        }
        expect(new URL(path, 'http://host').pathname.split('/').map(decodeURIComponent)).toEqual([
          '',
          'a',
          x,
          'b',
        ]);
      }),
      { seed: 1, numRuns: 2000 },
    );
  });
});

describe('definitions', () => {
  test('patterns cover what actions can ask for', () => {
    const refund = { request: 'POST /orders/{order}/refunds', permission: 'refund:orders/{order}' };
    expect(patterns(http({ refund, ping: { request: 'GET /' } }))).toEqual([
      'x:refund:orders/*',
      'x:call:ping',
    ]);
    const actions = { write_file: { permission: 'write:{+path}' } };
    expect(patterns({ kind: 'mcp', command: ['server'], actions })).toEqual(['x:write:*', 'x:call:*']);
  });

  test.each([
    [{ kind: 'mcp' }, 'either `command`'],
    [{ kind: 'mcp', url: 'http://localhost', env: {} }, '`env` does not apply'],
    [{ ...http({}), auth: { type: 'bearer' } }, 'name one with `secret`'],
    [{ ...http({}), url: 'https://me:pw@example.com' }, 'Leave out any user'],
    [{ kind: 'stripe', secret: 's', actions: { refnd: { price: 1 } } }, 'Did you mean "refund"'],
    [{ kind: 'openapi', document: 'api.yaml' }, 'not in the charter folder'],
    [http({ a: { request: 'POST /a', permission: 'crm' } }), 'verb:resource'],
    [http({ a: { request: 'POST /a', permission: 'send:{to}', body: { to: 'me' } } }), 'does not send'],
    [http({ a: { request: 'POST /a', precondition: { action: 'a' } } }), 'must only read'],
    [http({ a: { request: 'POST /a', precondition: { action: 'b' } } }), 'not among'],
    [
      http({
        a: { request: 'GET /a', precondition: { action: 'b' } },
        b: { request: 'GET /b', price: 1 },
      }),
      'has a price',
    ],
  ])('refuses %j', (config, message) => expect(() => patterns(config)).toThrow(message));

  test('names the secrets and files that an integration needs', () => {
    const env = { A: 'text', B: { secret: 'b' } };
    expect(definitions.secretsOf({ kind: 'mcp', command: ['x'], secret: 'a', env })).toEqual(['a', 'b']);
    expect(definitions.filesOf({ kind: 'openapi', document: './apis/a.yaml' })).toEqual(['apis/a.yaml']);
  });

  test.each([
    ['github', 'g:*:ACME/Payroll/Docs/*', 'g:*:acme/payroll/Docs/*'],
    ['slack', 's:send:Engineering', 's:send:#engineering'],
    ['slack', 's:send:*', 's:send:*'],
    ['web', 'w:read:Example.COM/Path', 'w:read:example.com/Path'],
    ['web', 'w:read:bücher.example./a%20b/*', 'w:read:xn--bcher-kva.example/a b/*'],
    ['mcp', 'f:write:/Cafe\u0301/*', 'f:write:/Café/*'],
  ])('a %s rule %s is spelt %s', (kind, written, spelt) =>
    expect(normalisePattern({ kind }, written)).toBe(spelt),
  );

  test('a rule on a Slack id or a whole URL, which would never match, is refused', () => {
    expect(() => normalisePattern({ kind: 'slack' }, 's:send:C024BE91L')).toThrow('#name');
    expect(() => normalisePattern({ kind: 'web' }, 'w:read:https://example.com/*')).toThrow('host');
    expect(() => normalisePattern({ kind: 'web' }, 'w:read:example.com:8080/*')).toThrow('port');
  });

  test('the schema can be given to editors', () => {
    expect(z.toJSONSchema(integrationSchema).oneOf).toHaveLength(11);
  });
});
