import type { ASTNode } from '@marcbachmann/cel-js';
import { regularExpression } from './cel-runtime.ts';

const LOOPS = new Set(['all', 'exists', 'exists_one', 'map', 'filter']);
/** A turn of a loop may raise an error that the loop swallows, which costs far more than a plain step. */
const STEPS_PER_TURN = 40;

function list(nodes: readonly ASTNode[], print: (node: ASTNode) => string = rewrite): string {
  return nodes.map((node) => print(node)).join(', ');
}

function metered(node: ASTNode): string {
  return node.op === 'value' ? rewrite(node) : `metered(${rewrite(node)})`;
}

function method(name: string, receiver: ASTNode, args: ASTNode[]): string {
  if (name === 'bind') return `cel.bind(${list(args)})`;
  if (LOOPS.has(name)) {
    const body = list(args);
    const weight = STEPS_PER_TURN + Math.ceil(body.length / 4);
    return `metered(${rewrite(receiver)}, ${weight}.0).${name}(${body})`;
  }
  if (name !== 'matches') return `metered(${metered(receiver)}.${name}(${list(args, metered)}))`;
  const [expression] = args;
  if (expression?.op !== 'value' || typeof expression.args !== 'string') {
    throw new SyntaxError('matches() needs its regular expression written out in quotes');
  }
  regularExpression(expression.args);
  return `search(${rewrite(receiver)}, ${rewrite(expression)})`;
}

/** Prints an expression so that its work is counted, its comparisons are strict and its searches are linear. */
export function rewrite(node: ASTNode): string {
  switch (node.op) {
    case 'value':
      return node.input.slice(node.start, node.end);
    case 'id':
      return node.args;
    case '.':
    case '.?':
      return `${rewrite(node.args[0])}${node.op}${node.args[1]}`;
    case '[]':
    case '[?]':
      return `${rewrite(node.args[0])}${node.op.slice(0, -1)}${rewrite(node.args[1])}]`;
    case 'call':
      return `${node.args[0]}(${list(node.args[1], node.args[0] === 'has' ? rewrite : metered)})`;
    case 'rcall':
      return method(...node.args);
    case 'list':
      return `[${list(node.args)}]`;
    case 'map':
      return `{${node.args.map(([key, value]) => `${rewrite(key)}: ${rewrite(value)}`).join(', ')}}`;
    case '?:':
      return `(${rewrite(node.args[0])} ? ${rewrite(node.args[1])} : ${rewrite(node.args[2])})`;
    case '!_':
    case '-_':
      return `(${node.op[0]}${rewrite(node.args)})`;
    case '==':
      return `equal(${list(node.args)})`;
    case '!=':
      return `(!equal(${list(node.args)}))`;
    case 'in':
      return `among(${list(node.args)})`;
    case '&&':
    case '||':
      return `(${node.args.map(rewrite).join(` ${node.op} `)})`;
    case '+':
    case '-':
    case '*':
    case '/':
    case '%':
      return `metered(${node.args.map(rewrite).join(` ${node.op} `)})`;
    default:
      return `(${node.args.map(node.args.some(({ op }) => op === 'value') ? rewrite : metered).join(` ${node.op} `)})`;
  }
}
