import { oneLine } from '@charter/plain-text';
import cytoscape, { type Core, type ElementDefinition, type StylesheetJson } from 'cytoscape';
import dagre from 'cytoscape-dagre';
import { Maximize, Minus, Plus } from 'lucide-react';
import { useEffect, useEffectEvent, useRef, type ReactNode } from 'react';
import { words } from '../format.ts';
import type { Graph } from '../pages/why.tsx';

cytoscape.use(dagre);

const LABEL = 24;
const PADDING = 24;
const FAMILIES = {
  good: ['member', 'approval', 'result', 'outcome'],
  warn: ['rule', 'grant', 'charter', 'heuristic', 'value', 'axiom', 'ruling', 'threshold'],
  info: ['action', 'session', 'agent', 'request'],
};

function elementsOf({ nodes, edges }: Graph): ElementDefinition[] {
  const shorten = (text: string): string =>
    text.length > LABEL ? `${text.slice(0, LABEL - 1).toWellFormed()}…` : text;
  // The edges from one record to another share one arrow.
  const arrows = Map.groupBy(edges, ({ from, to }) => `${from} ${to}`).values();
  return [
    ...nodes.map(({ id, type, label }) => ({
      data: { id, type, label: `${words(type).toUpperCase()}\n${shorten(oneLine(label))}` },
    })),
    ...arrows.map((same) => ({
      data: {
        source: same[0]!.from,
        target: same[0]!.to,
        label: [...new Set(same.map(({ type }) => type.replaceAll('-', ' ')))].join(', '),
      },
    })),
  ];
}

/** A canvas knows no CSS, so the page's colours are read out for it. */
function styleOf(container: Element): StylesheetJson {
  const css = getComputedStyle(container);
  const colour = (name: string): string => css.getPropertyValue(`--${name}`);
  const text = { label: 'data(label)', 'font-family': css.fontFamily };
  return [
    {
      selector: 'node',
      style: {
        ...text,
        ...{ shape: 'round-rectangle', width: 168, height: 46, 'font-size': 12, 'line-height': 1.35 },
        ...{ 'text-wrap': 'wrap', 'text-valign': 'center', color: colour('text'), 'overlay-opacity': 0 },
        ...{ 'background-color': colour('sunken'), 'border-width': 1, 'border-color': colour('line-strong') },
      },
    },
    ...Object.entries(FAMILIES).map(([tone, types]) => ({
      selector: types.map((type) => `node[type="${type}"]`).join(', '),
      style: { 'background-color': colour(`${tone}-soft`) },
    })),
    {
      selector: 'edge',
      style: {
        ...{ width: 1.25, 'curve-style': 'bezier', 'target-arrow-shape': 'triangle', 'arrow-scale': 0.8 },
        ...{ 'line-color': colour('line-strong'), 'target-arrow-color': colour('line-strong'), events: 'no' },
      },
    },
    { selector: 'node.chosen', style: { 'border-width': 2, 'border-color': colour('info') } },
    {
      selector: 'edge.chosen',
      style: {
        ...text,
        ...{ 'line-color': colour('info'), 'target-arrow-color': colour('info'), 'z-index': 1 },
        ...{ 'font-size': 11, color: colour('info'), 'text-background-color': colour('surface') },
        ...{ 'text-background-opacity': 1, 'text-background-padding': '2px' },
      },
    },
  ];
}

/** The picture is for the eye. The list of records beside it gives the same to a keyboard or a screen reader. */
export default function Drawing({
  graph,
  chosen,
  onChoose,
}: {
  graph: Graph;
  chosen: string;
  onChoose: (id: string) => void;
}): ReactNode {
  const container = useRef<HTMLDivElement>(null);
  const core = useRef<Core>(null);
  const choose = useEffectEvent(onChoose);

  useEffect(() => {
    const element = container.current!;
    const drawing = cytoscape({
      container: element,
      elements: elementsOf(graph),
      style: styleOf(element),
      layout: {
        name: 'dagre',
        rankDir: 'LR',
        nodeSep: 26,
        rankSep: 64,
        padding: PADDING,
      } as cytoscape.LayoutOptions,
      minZoom: 0.1,
      maxZoom: 1.5,
      autounselectify: true,
      boxSelectionEnabled: false,
    });
    core.current = drawing;
    drawing.on('tap', 'node', ({ target }) => choose((target as cytoscape.NodeSingular).id()));
    const scheme = matchMedia('(prefers-color-scheme: dark)');
    const restyle = (): void => void drawing.style(styleOf(element));
    scheme.addEventListener('change', restyle);
    return () => {
      scheme.removeEventListener('change', restyle);
      drawing.destroy();
    };
  }, [graph]);

  useEffect(() => {
    const node = core.current?.getElementById(chosen);
    core.current?.elements().removeClass('chosen');
    node?.union(node.connectedEdges()).addClass('chosen');
  }, [graph, chosen]);

  const zoom = (by: number): void => {
    const drawing = core.current!;
    drawing.zoom({ level: drawing.zoom() * by, position: drawing.getElementById(chosen).position() });
  };
  return (
    <>
      <div
        ref={container}
        className="drawing"
        role="img"
        aria-label={`A graph of ${graph.nodes.length} records`}
      />
      <div className="canvas-zoom">
        <button className="icon" aria-label="Zoom in" onClick={() => zoom(1.3)}>
          <Plus />
        </button>
        <button className="icon" aria-label="Zoom out" onClick={() => zoom(1 / 1.3)}>
          <Minus />
        </button>
        <button
          className="icon"
          aria-label="Fit the graph"
          onClick={() => core.current?.fit(undefined, PADDING)}
        >
          <Maximize />
        </button>
      </div>
    </>
  );
}
