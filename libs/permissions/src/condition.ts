import { LIMITS, Problem } from '@charter/contracts';
import { Environment } from '@marcbachmann/cel-js';
import { rewrite } from './cel-rewrite.ts';
import { evaluateWithinBudget, withGuards, withMixedArithmetic } from './cel-runtime.ts';

/** `undefined` means that it cannot be evaluated, and the caller must take the stricter outcome. */
export type Condition = (context: object) => boolean | undefined;
/** `undefined` means that it cannot be evaluated. A whole number comes back as a number, not a bigint. */
export type Formula = (context: object) => unknown;

const RULE_VARIABLES = ['args'];

interface Dialect {
  written: Environment;
  guarded: Environment;
}

const dialects = new Map<string, Dialect>();

function dialectOf(variables: readonly string[]): Dialect {
  const create = (maxDepth: number): Environment =>
    variables.reduce(
      (environment, name) => environment.registerVariable(name, 'dyn'),
      withMixedArithmetic(new Environment({ homogeneousAggregateLiterals: false, limits: { maxDepth } })),
    );
  let dialect = dialects.get(variables.join());
  if (!dialect) {
    dialect = { written: create(LIMITS.conditionNesting), guarded: withGuards(create(1_000)) };
    dialects.set(variables.join(), dialect);
  }
  return dialect;
}

function compile(source: string, variables: readonly string[], types?: readonly string[]): Formula {
  if (source.length > LIMITS.conditionLength)
    throw new Problem('invalid', 'An expression may have at most 4,096 characters.');
  const { written, guarded } = dialectOf(variables);
  try {
    const parsed = written.parse(source);
    const { error, type = 'dyn' } = parsed.check();
    if (error) throw error;
    if (types && type !== 'dyn' && !types.includes(type)) {
      throw new TypeError(`it gives ${type}, where ${types.join(' or ')} is needed`);
    }
    const program = guarded.parse(rewrite(parsed.ast));
    const checked = program.check();
    if (checked.error) throw checked.error;
    return (context) => evaluateWithinBudget(program, context);
  } catch (error) {
    const { summary, message, code } = error as Error & { summary?: string; code?: string };
    const hint =
      code === 'unknown_variable' ? ` It can read ${variables.join(', ')}; text needs quotes.` : '';
    throw new Problem(
      'invalid',
      `${JSON.stringify(source)} is not a usable CEL expression: ${summary ?? message}.${hint}`,
    );
  }
}

/** Throws a `Problem` for an expression that is malformed, or can be seen never to give true or false. */
export function compileCondition(source: string, variables: readonly string[] = RULE_VARIABLES): Condition {
  const evaluate = compile(source, variables, ['bool']);
  return (context) => {
    const value = evaluate(context);
    return typeof value === 'boolean' ? value : undefined;
  };
}

/** `types`, such as `['int', 'double']`, refuses an expression that can be seen to give anything else. */
export function compileValue(
  source: string,
  variables: readonly string[] = RULE_VARIABLES,
  types?: readonly string[],
): Formula {
  const evaluate = compile(source, variables, types);
  return (context) => {
    const value = evaluate(context);
    return typeof value === 'bigint' ? Number(value) : value;
  };
}
