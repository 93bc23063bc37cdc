import { expect, test } from '@jest/globals';
import * as fc from 'fast-check';
import { Redactor } from './index.ts';

const SECRET = 'p@ss wörd/+"<k3y>~!?>?';

function concealing(...values) {
  const redactor = new Redactor();
  for (const value of values) redactor.conceal(value);
  return redactor;
}

test.each([
  ['as it is', SECRET],
  ['in a URL', encodeURIComponent(SECRET)],
  ['in a URL with small digits', 'p%40ss%20w%c3%b6rd%2f%2b%22%3ck3y%3e~!%3f%3e%3f'],
  ['in a URL that keeps slashes', 'p%40ss%20w%C3%B6rd/%2B%22%3Ck3y%3E~%21%3F%3E%3F'],
  ['in a form', new URLSearchParams({ a: SECRET }).toString().slice(2)],
  ['in JSON', JSON.stringify(SECRET).slice(1, -1)],
  ['in ASCII JSON with escaped slashes', 'p@ss w\\u00f6rd\\/+\\"<k3y>~!?>?'],
  ['in JSON made safe for HTML', 'p@ss wörd/+\\"\\u003ck3y\\u003e~!?\\u003e?'],
  ['in hex', Buffer.from(SECRET).toString('hex').toUpperCase()],
  ['in base64', Buffer.from(SECRET).toString('base64')],
])('a secret is redacted %s', (_, form) => {
  expect(concealing(SECRET).redact(`before ${form} after`)).toBe('before [redacted] after');
});

test('a secret is found inside base64 at any alignment', async () => {
  const secrets = fc.string({ minLength: 8, unit: 'grapheme' });
  const encodings = fc.constantFrom('base64', 'base64url');
  const property = fc.property(
    fc.string(),
    secrets,
    fc.string(),
    encodings,
    (before, secret, after, encoding) =>
      concealing(secret).contains(Buffer.from(before + secret + after).toString(encoding)),
  );
  await fc.assert(property, { seed: 1, numRuns: 300 });
});

test('keys, nested values and numbers are redacted in a copy', () => {
  const clean = { left: ['alone'] };
  const given = { clean, [SECRET]: [{ text: `a${SECRET}` }, 123456789, null], ['__proto__']: SECRET };
  const redacted = concealing(SECRET, '123456789').redact(given);
  expect(JSON.stringify(redacted)).toBe(
    '{"clean":{"left":["alone"]},"[redacted]":[{"text":"a[redacted]"},"[redacted]",null],"__proto__":"[redacted]"}',
  );
  expect(redacted.clean).toBe(clean);
  expect(given[SECRET][1]).toBe(123456789);
});

test('clean JSON comes back as the same object', async () => {
  const redactor = concealing(SECRET);
  const property = fc.property(fc.jsonValue(), (json) => Object.is(redactor.redact(json), json));
  await fc.assert(property, { seed: 1 });
});

test('overlapping secrets leave no piece behind', () => {
  const redactor = concealing('abcdefgh12', 'gh12345678', 'xyxyxyxy');
  expect(redactor.redact('(abcdefgh12345678) (xyxyxyxyxy)')).toBe('([redacted]) ([redacted])');
});

test('the largest secret is redacted whole', () => {
  const secret = crypto.getRandomValues(Buffer.alloc(49_152)).toString('base64');
  expect(concealing(secret).redact(`a ${secret} b`)).toBe('a [redacted] b');
});

test('a stream of short-lived tokens never pushes out a secret in force', () => {
  const redactor = new Redactor();
  redactor.concealCurrent([SECRET]);
  for (let n = 1000; n < 2100; n++) redactor.conceal(`token-${n}`);
  expect([SECRET, 'token-2099', 'token-1000'].map((value) => redactor.contains(value))).toEqual([
    true,
    true,
    false,
  ]);
});
