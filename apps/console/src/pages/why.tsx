import { useQuery } from '@tanstack/react-query';
import { lazy, Suspense, useState, type ReactNode } from 'react';
import { call, isRefusal, PACE } from '../api.ts';
import { words } from '../format.ts';
import { Inspector } from '../graph/inspector.tsx';
import { to, useFilters } from '../routing.ts';
import { Tabs } from '../ui/controls.tsx';
import { Page, Pending, Section } from '../ui/layout.tsx';
import { Code, Text } from '../ui/text.tsx';
import { useVisitor } from '../visitor.ts';

const Drawing = lazy(() => import('../graph/drawing.tsx'));
/** More than this is no longer a picture. "Go deeper" adds to it. */
const DEPTH = 3;

export function WhyPage({ id }: { id: string }): ReactNode {
  const verb = useFilters()[0].view === 'impact' ? 'impact' : 'why';
  const tabs = { why: to('why', id), impact: to('why', id, { view: 'impact' }) };
  return (
    <Page
      wide
      title={words(verb)}
      lead={<Code>{id}</Code>}
      actions={<Tabs label="Direction" tabs={tabs} current={verb} />}
    >
      <Explorer key={verb + id} {...{ verb, id }} />
    </Page>
  );
}

function Explorer({ verb, id }: { verb: 'why' | 'impact'; id: string }): ReactNode {
  const { workspace } = useVisitor();
  const [chosen, choose] = useState(id);
  const [asked, ask] = useState<{ depth: number; cursor?: string }>({ depth: DEPTH });
  const { data: graph, error } = useQuery({
    queryKey: [verb, workspace, id, asked],
    queryFn: () => call(verb, { id, ...asked }, workspace),
    refetchInterval: ({ state }) => !isRefusal(state.error) && PACE.usual,
    placeholderData: (previous) => previous,
  });
  const node = graph?.nodes.find((one) => one.id === chosen) ?? graph?.nodes[0];
  if (!graph || !node) return <Pending error={error} />;
  return (
    <div className="explorer">
      <div className="canvas card">
        <Suspense>
          <Drawing graph={graph} chosen={node.id} onChoose={choose} />
        </Suspense>
        <div className="canvas-commands cluster">
          {graph.truncated && asked.depth < 30 && (
            <button className="button" onClick={() => ask({ ...asked, depth: asked.depth + DEPTH })}>
              Go deeper
            </button>
          )}
          {(graph.next ?? asked.cursor) && (
            <button className="button" onClick={() => ask({ ...asked, cursor: graph.next })}>
              {graph.next ? 'Further links' : 'First links'}
            </button>
          )}
        </div>
      </div>
      <Inspector
        key={node.id + node.label}
        node={node}
        graph={graph}
        isRoot={node.id === id}
        onChoose={choose}
      />
      <Section title="Records in this graph">
        <ul className="records" data-follows>
          {graph.nodes.map((one) => (
            <li key={one.id}>
              <button data-row aria-current={one.id === node.id} onClick={() => choose(one.id)}>
                <span className="muted small">{words(one.type)}</span> <Text>{one.label}</Text>
              </button>
            </li>
          ))}
        </ul>
      </Section>
    </div>
  );
}
