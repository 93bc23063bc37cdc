import cytoscape, { type Core, type StylesheetJson } from 'cytoscape';
import dagre from 'cytoscape-dagre';
import { Maximize, Minus, Plus } from 'lucide-react';
import { useEffect, useEffectEvent, useRef, type ReactNode } from 'react';
import { elementsOf, type Graph } from './elements.ts';

cytoscape.use(dagre);

const PADDING = 24;
const LAYOUT = { name: 'dagre', rankDir: 'LR', nodeSep: 12, rankSep: 100, fit: false };
/** Below this zoom, labels cannot be read. */
const LEGIBLE = 0.7;
const FAMILIES = {
  good: ['member'],
  warn: ['rule', 'grant', 'charter', 'heuristic', 'value', 'axiom', 'ruling', 'threshold'],
  info: ['action', 'session', 'agent', 'request'],
};

function lines(colour: string): cytoscape.Css.Edge {
  return { 'line-color': colour, 'target-arrow-color': colour, 'source-arrow-color': colour };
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
        ...{ shape: 'round-rectangle', width: 156, height: 42, 'font-size': 12, 'line-height': 1.35 },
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
        ...{ width: 1.25, 'arrow-scale': 0.8, events: 'no', 'curve-style': 'straight' },
        ...lines(colour('line-strong')),
      },
    },
    { selector: 'edge.forward', style: { 'target-arrow-shape': 'triangle' } },
    { selector: 'edge.backward', style: { 'source-arrow-shape': 'triangle' } },
    {
      selector: 'edge.branch',
      style: {
        ...{ 'curve-style': 'round-taxi', 'taxi-direction': 'rightward', 'taxi-turn': 12, 'taxi-radius': 8 },
        ...{ 'target-label': 'data(label)', 'target-text-offset': 42, 'target-text-margin-y': -8 },
        ...{ 'font-family': css.fontFamily, 'font-size': 11, color: colour('muted') },
      },
    },
    // Together they would hide the tree, so only the chosen record's show.
    {
      selector: 'edge.across',
      style: {
        ...{ 'curve-style': 'unbundled-bezier', 'control-point-distances': 230, 'line-style': 'dashed' },
        opacity: 0,
      },
    },
    { selector: 'node.chosen', style: { 'border-width': 2, 'border-color': colour('info') } },
    { selector: 'edge.chosen', style: { ...lines(colour('info')), opacity: 1, 'z-index': 1 } },
  ];
}

/** Shows it all where that is legible, and otherwise starts from the record that was asked about. */
function frame(drawing: Core): void {
  drawing.fit(undefined, PADDING);
  const fitting = drawing.zoom();
  drawing.zoom(Math.min(1, Math.max(LEGIBLE, fitting)));
  if (fitting >= LEGIBLE) return void drawing.center();
  const root = drawing.nodes().first();
  drawing.center(root).panBy({ x: PADDING / 2 - root.renderedBoundingBox().x1, y: 0 });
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
      layout: { name: 'preset' },
      minZoom: 0.1,
      maxZoom: 2,
      autounselectify: true,
      boxSelectionEnabled: false,
    });
    drawing.elements('node, .branch').layout(LAYOUT).run();
    frame(drawing);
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
