import { LIMITS } from '@charter/contracts';
import type { Environment } from '@marcbachmann/cel-js';
import { RE2JS } from 're2js';

const CHARACTERS_PER_STEP = 64;
const CACHED_EXPRESSIONS = 1_000;

/** Work left to this evaluation. It counts steps, not time, so that a replay reaches the same answer. */
let left: number = LIMITS.conditionSteps;

function charge(steps: number): void {
  if ((left -= steps) < 0) throw new RangeError('too much work');
}

/** Gives `undefined` for any failure. CEL's `||` can swallow an error, so the budget is checked again here. */
export function evaluateWithinBudget(program: (context: object) => unknown, context: object): unknown {
  left = LIMITS.conditionSteps;
  try {
    const value = program(context);
    return left < 0 ? undefined : value;
  } catch {
    return undefined;
  }
}

function sizeOf(value: unknown): number {
  if (typeof value === 'string' || value instanceof Uint8Array) return value.length / CHARACTERS_PER_STEP;
  if (Array.isArray(value)) return value.length;
  return typeof value === 'object' && value !== null ? Object.keys(value).length : 0;
}

function metered<Value>(value: Value, weight = 1): Value {
  if (typeof value === 'number' && !Number.isFinite(value)) throw new RangeError('not a finite number');
  charge(sizeOf(value) * weight);
  return value;
}

/** Null has no kind. Timestamps, durations, unsigned numbers and types are `other`. */
function kindOf(value: unknown): string {
  if (typeof value === 'bigint') return 'number';
  if (typeof value !== 'object') return typeof value;
  if (Array.isArray(value) || value instanceof Uint8Array) return 'list';
  const prototype: unknown = Object.getPrototypeOf(value);
  return prototype === null || Object.getPrototypeOf(prototype) === null ? 'map' : 'other';
}

/**
 * Plain CEL finds "900" unequal to 900, so a caller could step round a `deny` by quoting a number that the
 * other system then accepts. Here unlike things cannot be compared. Anything can be compared with null.
 */
function equal(one: unknown, other: unknown): boolean | undefined {
  charge(1 + sizeOf(one));
  if (one === null || other === null) return one === other;
  const kind = kindOf(one);
  if (kind !== kindOf(other)) return undefined;
  if (kind === 'number') return (one as number) <= (other as number) && (one as number) >= (other as number);
  if (typeof one !== 'object' || typeof other !== 'object') return one === other;
  if (kind === 'other') return one.valueOf() === other.valueOf();
  charge(sizeOf(other));
  const entries = Object.entries(one);
  if (entries.length !== Object.keys(other).length) return false;
  let all: true | undefined = true;
  for (const [key, value] of entries) {
    const same = Object.hasOwn(other, key) && equal(value, (other as Record<string, unknown>)[key]);
    if (same === false) return false;
    all &&= same;
  }
  return all;
}

function among(value: unknown, collection: unknown): boolean | undefined {
  if (Array.isArray(collection)) {
    let doubt = false;
    for (const item of collection) {
      const same = equal(value, item);
      if (same) return true;
      doubt ||= same === undefined;
    }
    return doubt ? undefined : false;
  }
  if (typeof collection !== 'object' || collection === null || typeof value === 'object') return undefined;
  return Object.hasOwn(collection, metered(String(value)));
}

function certain(answer: boolean | undefined): boolean {
  if (answer === undefined) throw new TypeError('unlike values');
  return answer;
}

const expressions = new Map<string, RE2JS>();

/** RE2 is the dialect that CEL specifies, and it runs in linear time. */
export function regularExpression(source: string): RE2JS {
  let compiled = expressions.get(source);
  if (!compiled) {
    if (expressions.size >= CACHED_EXPRESSIONS) expressions.clear();
    expressions.set(source, (compiled = RE2JS.compile(source)));
  }
  return compiled;
}

function search(text: string, source: string): boolean {
  const expression = regularExpression(source);
  charge(text.length * (1 + expression.programSize() / 8));
  return expression.test(text);
}

const ARITHMETIC: Record<string, (one: number, other: number) => number> = {
  '+': (one, other) => one + other,
  '-': (one, other) => one - other,
  '*': (one, other) => one * other,
  '/': (one, other) => one / other,
  '%': (one, other) => one % other,
};

/** Every JSON number is a double to CEL, which would otherwise refuse `args.amount * 2`. */
export function withMixedArithmetic(environment: Environment): Environment {
  for (const [sign, work] of Object.entries(ARITHMETIC)) {
    const signatures = [
      `double ${sign} int`,
      `int ${sign} double`,
      ...(sign === '%' ? ['double % double'] : []),
    ];
    for (const signature of signatures) {
      environment.registerOperator(`${signature}: double`, (one, other) => work(Number(one), Number(other)));
    }
  }
  return environment;
}

/** The functions that a rewritten expression calls. Authors cannot: their text is checked without them. */
export function withGuards(environment: Environment): Environment {
  return environment
    .registerFunction('metered(dyn): dyn', (value: unknown) => metered(value))
    .registerFunction('metered(dyn, double): dyn', metered)
    .registerFunction('equal(dyn, dyn): bool', (one: unknown, other: unknown) => certain(equal(one, other)))
    .registerFunction('among(dyn, dyn): bool', (one: unknown, all: unknown) => certain(among(one, all)))
    .registerFunction('search(string, string): bool', search);
}
