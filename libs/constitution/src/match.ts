import { type Call, toDollars } from '@charter/contracts';
import { compileCondition, type Condition } from '@charter/permissions';
import { type ASTNode, parse } from '@marcbachmann/cel-js';

/** An action, whether it is being decided now, was decided before, or was imported. `price` is in micros. */
export interface Occasion
  extends Partial<Pick<Call, 'action' | 'observed'>>, Pick<Call, 'permission' | 'effect' | 'price'> {
  args: Record<string, unknown>;
  agent: string;
  domain?: string;
  workspace: string;
  /** Milliseconds since 1970. */
  at: number;
}

export const MATCH_VARIABLES = [
  'action',
  'permission',
  'args',
  'agent',
  'domain',
  'workspace',
  'effect',
  'price',
  'observed',
  'time',
] as const;
export type MatchContext = Record<(typeof MATCH_VARIABLES)[number], unknown>;

/** All that a `match` can read. Policy and back-tests both use this, so they cannot disagree. */
export function matchContext(occasion: Occasion): MatchContext {
  const { action = '', permission, args, agent, domain = '', workspace, effect, observed = {} } = occasion;
  const [price, time] = [toDollars(occasion.price), new Date(occasion.at)];
  return { action, permission, args, agent, domain, workspace, effect, price, observed, time };
}

/** Throws a `Problem` for an expression that is malformed. */
export function compileMatch(source: string): Condition {
  return compileCondition(source, MATCH_VARIABLES);
}

/** A variable tested against text that is written out. */
export interface Comparison {
  variable: string;
  text: string;
  prefix?: true;
}

function textOf(node?: ASTNode): string | undefined {
  return node?.op === 'value' && typeof node.args === 'string' ? node.args : undefined;
}

/** The comparisons of which one must hold for this node to be true, if it is that kind of node. */
function comparisonsOf(node: ASTNode): Comparison[] | undefined {
  const compare = (subject: ASTNode, others: readonly ASTNode[], prefix?: true): Comparison[] | undefined => {
    const texts = others.map(textOf).filter((text) => text !== undefined);
    if (subject.op !== 'id' || texts.length < others.length) return undefined;
    return texts.map((text) => ({ variable: subject.args, text, prefix }));
  };
  if (node.op === '==' || node.op === '!=')
    return compare(node.args[0], [node.args[1]]) ?? compare(node.args[1], [node.args[0]]);
  if (node.op === 'in' && node.args[1].op === 'list') return compare(node.args[0], node.args[1].args);
  if (node.op === 'rcall' && node.args[0] === 'startsWith') return compare(node.args[1], node.args[2], true);
  return undefined;
}

function nodesIn(value: unknown): ASTNode[] {
  if (Array.isArray(value)) return value.flatMap(nodesIn);
  if (typeof value !== 'object' || value === null || !('op' in value)) return [];
  const node = value as ASTNode;
  return node.op === 'value' ? [node] : [node, ...nodesIn(node.args)];
}

/** Where to look for the heuristics that could fire on an action. */
export function keysOf(
  { action = '', permission, args }: Pick<Occasion, 'action' | 'permission' | 'args'>,
  withArguments: boolean,
): string[] {
  const keys = [`action ${action}`, keyOf('action', action, true)!, keyOf('permission', permission, true)!];
  return withArguments ? [...keys, ...Object.keys(args).map((name) => `argument ${name}`)] : keys;
}

export function keyOf(variable: string, text: string, prefix?: boolean): string | undefined {
  if (variable === 'action' && !prefix) return `action ${text}`;
  const colon = text.indexOf(':');
  return colon > 0 && (variable === 'action' || variable === 'permission')
    ? `${variable} ${text.slice(0, colon)}:*`
    : undefined;
}

/** Keys of which an action must have one, or the expression is certainly false. Undefined if there are none such. */
function guardOf(node: ASTNode): string[] | undefined {
  if (node.op === '&&' || node.op === '||') {
    const [left, right] = node.args.map(guardOf);
    if (node.op === '||') return left && right && [...left, ...right];
    const exact = (keys?: string[]): boolean => !!keys?.every((key) => /^action .*[^*]$/.test(key));
    return exact(right) && !exact(left) ? right : (left ?? right);
  }
  if (node.op === 'call' && node.args[0] === 'has') {
    const [field] = node.args[1];
    const direct = field?.op === '.' && field.args[0].op === 'id' && field.args[0].args === 'args';
    return direct ? [`argument ${field.args[1]}`] : undefined;
  }
  if (node.op === '!=') return undefined;
  const keys = comparisonsOf(node)?.map(({ variable, text, prefix }) => keyOf(variable, text, prefix));
  return keys?.every((key) => key !== undefined) ? keys : undefined;
}

export interface Anatomy {
  guard?: string[];
  comparisons: Comparison[];
  reads: Set<string>;
}

/** What can be told of a well-formed expression without running it. */
export function anatomyOf(source: string): Anatomy {
  const { ast } = parse(source);
  const nodes = nodesIn(ast);
  return {
    guard: guardOf(ast),
    comparisons: nodes.flatMap((node) => comparisonsOf(node) ?? []),
    reads: new Set(nodes.flatMap((node) => (node.op === 'id' ? node.args : []))),
  };
}

/** The parts that `&&` joins, in a form that spacing, quotes, brackets and order do not change. */
export function conjunctsOf(source: string): string[] {
  const partsOf = (node: ASTNode): ASTNode[] => (node.op === '&&' ? node.args.flatMap(partsOf) : [node]);
  const shapeOf = (value: unknown): unknown => {
    if (Array.isArray(value)) return value.map(shapeOf);
    if (typeof value !== 'object' || value === null || !('op' in value))
      return typeof value === 'bigint' ? Number(value) : value;
    return [value.op, shapeOf((value as ASTNode).args)];
  };
  return [...new Set(partsOf(parse(source).ast).map((part) => JSON.stringify(shapeOf(part))))].sort();
}
