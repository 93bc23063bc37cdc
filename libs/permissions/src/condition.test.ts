import { describe, expect, test } from '@jest/globals';
import { compileCondition, compileValue } from './condition.ts';

describe('conditions', () => {
  test.each([
    ['args.amount < 500', { amount: 499.99 }, true],
    ['args.amount < 500', { amount: 500 }, false],
    ['args.amount < 500', { amount: '900' }, undefined],
    ['args.amount < 500', { amount: null }, undefined],
    ['args.amount < 500', {}, undefined],
    ['args.amount == 900', { amount: 900 }, true],
    ['args.amount == 900', { amount: '900' }, undefined],
    ['args.force != true', { force: 'true' }, undefined],
    ['args.note != null', { note: 'x' }, true],
    ['args.id in [1, 2]', { id: 2 }, true],
    ['args.id in [1, 2]', { id: 3 }, false],
    ['args.id in [1, 2]', { id: '2' }, undefined],
    ['args.to in ["a", "b"]', { to: ['a'] }, undefined],
    ['"force" in args', { force: 1 }, true],
    ['"toString" in args', {}, false],
    ['args.tags == ["a", 1]', { tags: ['a', 1] }, true],
    ['args.a == {"b": 1}', { a: { b: 2 } }, false],
    ['args.price * args.count + 1 <= 10 * 2', { price: 9.5, count: 2 }, true],
    ['args.cents / 100 > 4.9 && 2 * args.cents - 1 == 997', { cents: 499 }, true],
    ['args.n % 2 == 1 && -args.n < -1', { n: 3 }, true],
    ['(args.a + 1) * (2) == 6', { a: 2 }, true],
    ['args.a / args.b > 5', { a: 0, b: 0 }, undefined],
    ['args.flag', { flag: 'yes' }, undefined],
    ['!args.flag', { flag: false }, true],
    ['!has(args.cc) || size(args.cc) <= 1', {}, true],
    ['has(args.a.b) ? args.a["b"] == \'x\' : false', { a: { b: 'x' } }, true],
    ['args.to.all(a, a.endsWith("@acme.com"))', { to: ['a@acme.com', 'b@else.com'] }, false],
    ['args.rows.filter(r, r.n > 1).map(r, r.n).size() == 1', { rows: [{ n: 1 }, { n: 2 }] }, true],
    ['args.rows[0].lowerAscii().split("-")[1] == "b"', { rows: ['A-B'] }, true],
    ['cel.bind(n, args.a + args.a, n > 3)', { a: 2 }, true],
    ['type(args.a) == string', { a: 'x' }, true],
    ['type(args.a) == string', { a: 1 }, false],
    [
      'timestamp(args.at) + duration("1h") < timestamp("2030-01-01T00:00:00Z")',
      { at: '2029-01-01T00:00:00Z' },
      true,
    ],
    ['duration(args.d) == duration("1h")', { d: '61m' }, false],
    ['duration(args.d) == duration("1h")', { d: '60m' }, true],
    ['uint(args.n) == 1u', { n: 1 }, true],
    ['args.name.matches(r"(?i)^draft-\\d+$") // drafts', { name: 'Draft-12' }, true],
    ['args.name.matches("b")', { name: 7 }, undefined],
  ])('%s with %j is %s', (source, args, expected) => {
    expect(compileCondition(source)({ args })).toBe(expected);
  });

  test.each([
    ['args.amount <', /not a usable CEL/],
    ['amount < 5', /Unknown variable: amount.*can read args/],
    ['args.amount = 5', /not a usable CEL/],
    ['"text"', /gives string/],
    ['args.a.matches("(")', /missing closing/],
    ['args.a.matches(args.b)', /written out/],
    ['equal(args.a, 1)', /no matching overload/],
    [`${'('.repeat(100)}true${')'.repeat(100)}`, /maxDepth/],
    [`args.a == "${'x'.repeat(5_000)}"`, /at most 4,096/],
  ])('refuses case %#', (source, message) => {
    expect(() => compileCondition(source)).toThrow(message);
  });

  test('a regular expression that would backtrack for ever gets an answer', () => {
    const condition = compileCondition('args.text.matches("^(a+)+$")');
    expect(condition({ args: { text: `${'a'.repeat(5_000)}!` } })).toBe(false);
    expect(condition({ args: { text: 'a'.repeat(4_000_000) } })).toBeUndefined();
  });

  test('too much work cannot be evaluated, even where CEL would swallow the error', () => {
    const list = Array.from({ length: 3_000 }, (_, index) => index);
    const nested = 'args.list.all(a, args.list.all(b, a + b >= 0))';
    expect(compileCondition(`${nested} || true`)({ args: { list } })).toBeUndefined();
    expect(compileCondition(nested)({ args: { list: list.slice(0, 50) } })).toBe(true);
    const scan = compileCondition('args.list.all(a, !args.text.contains("z"))');
    expect(scan({ args: { list, text: 'a'.repeat(1_000_000) } })).toBeUndefined();
  });

  test('a value can read other variables', () => {
    expect(compileValue('size(event.files)', ['event'])({ event: { files: [1, 2] } })).toBe(2);
    expect(compileValue('event.missing', ['event'])({ event: {} })).toBeUndefined();
  });
});
