import { History, ScrollText } from 'lucide-react';
import type { ReactNode } from 'react';
import { PACE, usePages, type ItemOf } from '../api.ts';
import { count, person } from '../format.ts';
import { to } from '../routing.ts';
import { Tabs } from '../ui/controls.tsx';
import { Empty, List, Page, Row } from '../ui/layout.tsx';
import { Code, Diff, Facts, RecordLink, State, Text, When } from '../ui/text.tsx';

const VIEWS = { values: Values, heuristics: Heuristics, axioms: Axioms, history: Changes };
const TABS = Object.fromEntries(Object.keys(VIEWS).map((tab) => [tab, to('constitution', tab)]));
const SLOWLY = { pace: PACE.slow };
const EFFECTS = { challenge: 'Challenges', approve: 'Asks', deny: 'Denies' };

export function ConstitutionPage({ tab = 'values' }: { tab?: string }): ReactNode {
  const View = Object.hasOwn(VIEWS, tab) ? VIEWS[tab as keyof typeof VIEWS] : Values;
  return (
    <Page
      title="Constitution"
      lead="What every agent is told, and what it has learnt."
      actions={<Tabs label="Part of the constitution" tabs={TABS} current={tab} />}
    >
      <View />
    </Page>
  );
}

/** A clause is Markdown, and shows as text but for the bold name that it may begin with. */
function Clause({ text }: { text: string }): ReactNode {
  const [, name, rest = text] = /^\*\*(.+?)\*\*(.*)$/s.exec(text) ?? [];
  return (
    <span className="prose">
      {name && (
        <strong>
          <Text>{name}</Text>
        </strong>
      )}
      <Text lines>{rest}</Text>
    </span>
  );
}

function since({ version, by }: ItemOf<'values'>['origin']): string {
  return `version ${version}, by ${person(by)}`;
}

function None({ what, file }: { what: string; file: string }): ReactNode {
  return (
    <Empty icon={ScrollText} title={`No ${what} yet`}>
      Write them in <code>{file}</code>, and run <code>charter apply</code>.
    </Empty>
  );
}

function Values(): ReactNode {
  return (
    <List of={usePages('values', {}, SLOWLY)} empty={<None what="values" file="VALUES.md" />}>
      {({ id, rank, text, domain, source, origin }) => (
        <Row
          key={id}
          href={to('why', id)}
          before={<span className="rank">{rank}</span>}
          title={<Clause text={text} />}
          notes={[source, since(origin)]}
          end={
            domain && (
              <State of="domain">
                <Text>{domain}</Text>
              </State>
            )
          }
        />
      )}
    </List>
  );
}

function Heuristics(): ReactNode {
  return (
    <List of={usePages('heuristics', {})} empty={<None what="heuristics" file="HEURISTICS.md" />}>
      {({ id, text, match, effect, hits, doubts, lastHit, origin, provenance, scope }) => (
        <Row
          key={id}
          href={to('why', id)}
          title={<Clause text={text} />}
          end={<State of={effect ?? 'prose'}>{effect ? EFFECTS[effect] : 'Advises'}</State>}
        >
          <div className="aside small">
            <Facts
              of={{
                Match: match && <Code>{match}</Code>,
                Scope: Object.values(scope).flat().join(', '),
                Origin: (
                  <>
                    <Text>{`Added in ${since(origin)}`}</Text>
                    {origin.causes?.map((cause) => (
                      <span key={cause}>
                        , from <RecordLink id={cause} />
                      </span>
                    ))}
                  </>
                ),
                Provenance: provenance,
                Hits: match && (
                  <>
                    {count(hits, 'decision')}
                    {doubts > 0 && `, ${doubts} in doubt`}
                    {lastHit && (
                      <>
                        , the last{' '}
                        <RecordLink id={lastHit.action}>
                          <When at={lastHit.at} />
                        </RecordLink>
                      </>
                    )}
                  </>
                ),
              }}
            />
          </div>
        </Row>
      )}
    </List>
  );
}

function Axioms(): ReactNode {
  return (
    <List of={usePages('axioms', {}, SLOWLY)} empty={<None what="axioms" file="agents/NAME/SOUL.md" />}>
      {({ id, text, agent, origin }) => (
        <Row key={id} href={to('why', id)} title={<Clause text={text} />} notes={[agent, since(origin)]} />
      )}
    </List>
  );
}

function marked(sign: string, text = ''): string[] {
  return text ? text.split('\n').map((line) => `${sign} ${line}`) : [];
}

function Changes(): ReactNode {
  return (
    <List
      of={usePages('history', {})}
      empty={
        <Empty icon={History} title="No history yet">
          Each change to a value, heuristic or axiom is listed here.
        </Empty>
      }
    >
      {(step) => (
        <Row
          key={`${step.version} ${step.id}`}
          href={to('why', `charter:${step.version}`)}
          title={<Code>{step.id}</Code>}
          notes={[<When key="at" at={step.at} />, since(step), ...step.notes]}
          end={<State of={step.change} />}
        >
          {step.before !== step.after && (
            <div className="aside">
              <Diff patch={[...marked('-', step.before), ...marked('+', step.after)].join('\n')} />
            </div>
          )}
        </Row>
      )}
    </List>
  );
}
