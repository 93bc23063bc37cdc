import { CheckCheck, Hourglass } from 'lucide-react';
import type { ReactNode } from 'react';
import { usePages, useQueue } from '../api.ts';
import { DAYS, Genuineness, Trends } from '../charts/trends.tsx';
import { QueueList } from '../decision/queue-list.tsx';
import { words } from '../format.ts';
import { to } from '../routing.ts';
import { Empty, List, Page, Row, Section } from '../ui/layout.tsx';
import { State, Text, When } from '../ui/text.tsx';

const SHOWN = 5;

export function HomePage(): ReactNode {
  const { items, error } = useQueue();
  const done = usePages('done', { limit: SHOWN });
  const expected = usePages('expected', { limit: SHOWN });
  return (
    <Page title="Home">
      <Section
        title="Needs you now"
        aside={
          items &&
          items.length > SHOWN && (
            <a className="link" href={to('queue')}>
              The whole queue
            </a>
          )
        }
      >
        <QueueList of={{ items: items?.slice(0, SHOWN), error }} />
      </Section>
      <div className="pair">
        <Section
          title="Done without you"
          aside={
            <a className="link" href={to('activity')}>
              All activity
            </a>
          }
        >
          <List
            of={done}
            empty={
              <Empty icon={CheckCheck} title="Nothing to report">
                Work under <code>attention: inform</code> is listed here.
              </Empty>
            }
          >
            {({ id, kind, summary, agent, state, at }) => (
              <Row
                key={kind + id}
                href={to('why', id)}
                title={<Text>{summary}</Text>}
                notes={[<When key="at" at={at} />, agent]}
                end={<State of={state} />}
              />
            )}
          </List>
        </Section>
        <Section title="Still expected">
          <List
            of={expected}
            empty={
              <Empty icon={Hourglass} title="No outcome is awaited">
                Work and decisions stay here until they land.
              </Empty>
            }
          >
            {({ id, kind, summary, state, review }) => (
              <Row
                key={id}
                href={to('why', id)}
                title={<Text>{summary}</Text>}
                notes={[
                  words(kind),
                  review && (
                    <>
                      Review <When at={review} />
                    </>
                  ),
                ]}
                end={<State of={state} />}
              />
            )}
          </List>
        </Section>
      </div>
      <Section title={`The last ${DAYS} days`}>
        <Trends>
          <Genuineness />
        </Trends>
      </Section>
    </Page>
  );
}
