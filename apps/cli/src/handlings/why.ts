import type { Output } from '@charter/client';
import type { GraphEdge, GraphNode } from '@charter/contracts';
import { Option } from 'commander';
import { oneLine } from '../terminal/output.ts';
import type { Handling } from '../verbs/handling.ts';

type Graph = Output<'why'>;

const LONGEST_NOTE = 200;

interface Branch {
  edge: GraphEdge;
  target: string;
  /** The target is drawn in full somewhere else. */
  repeat: boolean;
}

/** Breadth first, so that each record is drawn where it is nearest to the one asked about, and each edge once. */
function branchesFrom(root: string, edges: GraphEdge[]): Map<string, Branch[]> {
  const outgoing = Map.groupBy(edges, ({ from }) => from);
  const incoming = Map.groupBy(edges, ({ to }) => to);
  const drawn = new Set<GraphEdge>();
  const branches = new Map<string, Branch[]>([[root, []]]);
  for (const [id, own] of branches) {
    for (const edge of [...(outgoing.get(id) ?? []), ...(incoming.get(id) ?? [])]) {
      const target = edge.from === id ? edge.to : edge.from;
      const repeat = branches.has(target);
      // An edge between two known records is left for its source, where it reads forwards.
      if (drawn.has(edge) || (repeat && edge.from !== id)) continue;
      drawn.add(edge);
      own.push({ edge, target, repeat });
      if (!repeat) branches.set(target, []);
    }
  }
  return branches;
}

function title({ id, type, label, details, more }: GraphNode): string {
  const note =
    type === 'outcome' && typeof details?.note === 'string'
      ? `: ${details.note.slice(0, LONGEST_NOTE).toWellFormed()}`
      : '';
  return (label && label !== id ? `${type} ${label}${note} (${id})` : `${type} ${id}`) + (more ? ' …' : '');
}

export function asTree({ nodes, edges }: Graph): string {
  const [root] = nodes;
  if (!root) return '';
  const titles = new Map(nodes.map((node) => [node.id, title(node)]));
  const branches = branchesFrom(root.id, edges);
  const linesUnder = (id: string, margin: string): string[] =>
    (branches.get(id) ?? []).flatMap(({ edge, target, repeat }, index, all) => {
      const last = index === all.length - 1;
      const relation = edge.from === id ? `${edge.type} →` : `← ${edge.type}`;
      const line = `${margin}${last ? '└─' : '├─'} ${relation} ${repeat ? target : (titles.get(target) ?? target)}`;
      return repeat ? [line] : [line, ...linesUnder(target, margin + (last ? '   ' : '│  '))];
    });
  const trace = root.trace ? [`Trace: ${root.trace}`] : [];
  return [title(root), ...linesUnder(root.id, ''), ...trace].map(oneLine).join('\n');
}

function quoted(text: string): string {
  return `"${oneLine(text).replace(/[^\p{L}\p{N} _.,/()*-]/gu, (mark) => `#${mark.codePointAt(0)};`)}"`;
}

export function asMermaid({ nodes, edges }: Graph): string {
  const names = new Map(nodes.map(({ id }, index) => [id, `n${index}`]));
  return [
    'flowchart LR',
    ...nodes.map((node) => `  ${names.get(node.id)}[${quoted(title(node))}]`),
    ...edges
      .filter(({ from, to }) => names.has(from) && names.has(to))
      .map(({ from, to, type }) => `  ${names.get(from)} -->|${quoted(type)}| ${names.get(to)}`),
  ].join('\n');
}

export const why: Handling<'why' | 'impact'> = {
  extend: (command) =>
    command.addOption(new Option('--mermaid', 'Print a Mermaid diagram').conflicts('json')),
  render: (graph, { command }) => (command.getOptionValue('mermaid') ? asMermaid(graph) : asTree(graph)),
  advice: ({ truncated }) =>
    truncated ? 'The graph goes on. Raise --depth, or ask about a record at its edge.' : undefined,
};

export const impact: Handling<'impact'> = why;
