import type { GraphNode } from '@charter/contracts';
import { ExternalLink } from 'lucide-react';
import type { ReactNode } from 'react';
import { PACE, useVerb } from '../api.ts';
import { dollars, words } from '../format.ts';
import { to } from '../routing.ts';
import { Section } from '../ui/layout.tsx';
import { Code, Details, Facts, Json, State, Text, When } from '../ui/text.tsx';
import type { Graph } from './elements.ts';
import { Verdict } from './verdict.tsx';

/** These are only names at the end of an edge, with no graph of their own. */
const NAMES = ['member', 'workload', 'service', 'agent', 'trigger', 'source'];

interface InspectorProps {
  node: GraphNode;
  graph: Graph;
  isRoot: boolean;
  onChoose: (id: string) => void;
}

export function Inspector({ node, graph, isRoot, onChoose }: InspectorProps): ReactNode {
  const { id, type, label, at, trace, traceUrl, details = {} } = node;
  const labels = new Map(graph.nodes.map((one) => [one.id, one.label]));
  const links = Map.groupBy(
    graph.edges.filter(({ from }) => from === id),
    (edge) => words(edge.type),
  );
  const Content = { action: ActionContent, signal: SignalContent, ruling: RulingContent }[type];
  return (
    <article className="inspector card" aria-label="The chosen record">
      <header>
        <div className="cluster muted small">
          <State of="type">{words(type)}</State>
          {at && <When at={at} />}
        </div>
        <h2>
          <Text>{type === 'action' ? String(details.action) : label}</Text>
        </h2>
        <div className="cluster">
          {!isRoot && !NAMES.includes(type) && (
            <a className="button" href={to('why', id)}>
              Explore from here
            </a>
          )}
          {type === 'session' && (
            <a className="button" href={to('activity', undefined, { session: id })}>
              Its actions
            </a>
          )}
          {type === 'agent' && (
            <a className="button" href={to('agents', label)}>
              Its permissions
            </a>
          )}
          {traceUrl && (
            <a className="button" href={traceUrl} target="_blank" rel="noreferrer">
              Open trace <ExternalLink />
            </a>
          )}
        </div>
      </header>
      <div className="section">
        <Facts
          of={{
            Id: !isRoot && <Code>{id}</Code>,
            Trace: trace && (
              <a className="link" href={to('activity', undefined, { trace })}>
                <Code>{trace}</Code>
              </a>
            ),
          }}
        />
        {!Content && <Details of={details} />}
      </div>
      {Content && <Content id={id} />}
      {links.size > 0 && (
        <Section title="Links">
          <Facts
            of={Object.fromEntries(
              [...links].map(([name, edges]) => [
                name,
                edges.map((edge, index) => (
                  <button key={index} className="link" onClick={() => onChoose(edge.to)}>
                    <Text>{labels.get(edge.to)}</Text>
                  </button>
                )),
              ]),
            )}
          />
        </Section>
      )}
    </article>
  );
}

function ActionContent({ id }: { id: string }): ReactNode {
  const action = useVerb('wait', { id }, { pace: PACE.never }).data;
  return (
    action && (
      <Section title="The call" aside={<State of={action.state} />}>
        <Facts of={{ Needs: <Code>{action.permission}</Code>, Reason: action.reason }} />
        {action.state === 'pending' && action.approval && !action.approved && (
          <a className="link" href={to('queue', action.approval)}>
            Decide it
          </a>
        )}
        {action.state === 'done' && <Verdict about={id} />}
        {action.args && <Json value={action.args} label="Arguments" />}
        {action.result !== undefined && (
          <>
            <span className="muted small">Result</span>
            <Json value={action.result} label="Result" />
          </>
        )}
      </Section>
    )
  );
}

function SignalContent({ id }: { id: string }): ReactNode {
  const signal = useVerb('signal', { id }, { pace: PACE.never }).data;
  return (
    signal && (
      <Section title="What arrived">
        <Facts of={{ Subject: signal.subject, Delivery: signal.delivery }} />
        {signal.data === undefined ? (
          <p className="muted">Its body has been erased.</p>
        ) : (
          <Json value={signal.data} label="Body" />
        )}
      </Section>
    )
  );
}

function RulingContent({ id }: { id: string }): ReactNode {
  const hearing = useVerb('deliberation', { id }, { pace: PACE.never }).data;
  return (
    hearing && (
      <Section title="The deliberation" aside={<State of={hearing.finding} />}>
        <Facts
          of={{
            Ruling: hearing.ruling ?? hearing.failure,
            Dissent: hearing.dissent.join('\n'),
            Cost: dollars(hearing.cost),
          }}
        />
        {hearing.turns.map(({ speaker, party, model, points }, index) => (
          <blockquote key={index}>
            <div className="muted small">
              <Text>{`${words(party ?? speaker)}, by ${model}`}</Text>
            </div>
            <Text lines>
              {points.map(({ kind, text }) => `${words(kind)}: ${text}`).join('\n') || 'Nothing to add.'}
            </Text>
          </blockquote>
        ))}
      </Section>
    )
  );
}
