import type { GraphEdge, GraphNode } from '@charter/contracts';
import { oneLine } from '@charter/plain-text';
import type { ElementDefinition } from 'cytoscape';
import { words } from '../format.ts';

const LONGEST_LABEL = 22;

export interface Graph {
  /** The first is the record that was asked about. */
  nodes: GraphNode[];
  /** In the order of a walk outwards from it. */
  edges: GraphEdge[];
}

function shorten(text: string): string {
  return text.length > LONGEST_LABEL ? `${text.slice(0, LONGEST_LABEL - 1).toWellFormed()}…` : text;
}

/**
 * The edge by which a record was first reached is its `branch`. Branches make a tree, which is laid out with no
 * crossings. The other edges go `across` it, and two records share at most one line.
 */
export function elementsOf({ nodes, edges }: Graph): ElementDefinition[] {
  const reached = new Set([nodes[0]?.id]);
  const pairs = Map.groupBy(edges, ({ from, to }) => [from, to].sort().join(' '));
  const lines = pairs.values().map((same) => {
    const { from, to, type } = same[0]!;
    const [source, target] = reached.has(from) ? [from, to] : [to, from];
    const kind = reached.has(target) ? 'across' : 'branch';
    reached.add(target);
    return {
      data: { source, target, label: type.replaceAll('-', ' ') },
      classes: [kind, source === from ? 'forward' : 'backward'],
    };
  });
  const boxes = nodes.map(({ id, type, label }) => ({
    data: { id, type, label: `${words(type).toUpperCase()}\n${shorten(oneLine(label))}` },
  }));
  return [...boxes, ...lines];
}
