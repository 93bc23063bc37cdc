import { Compass, Gauge, Gavel, Lightbulb } from 'lucide-react';
import type { ReactNode } from 'react';
import { useList, usePages } from '../api.ts';
import { person } from '../format.ts';
import { to } from '../routing.ts';
import { Command } from '../ui/dialog.tsx';
import { Empty, List, Page, Row, Section } from '../ui/layout.tsx';
import { State, Text, When } from '../ui/text.tsx';

const KINDS = {
  bet: { title: 'Bets', icon: Compass, hint: 'What you are counting on to come true.' },
  assumption: {
    title: 'Assumptions',
    icon: Lightbulb,
    hint: 'When one breaks, whatever rests on it needs approval.',
  },
  decision: {
    title: 'Decisions',
    icon: Gavel,
    hint: 'Each can name what it expects, and a date to look back.',
  },
};
type Kind = keyof typeof KINDS;

export function BetsPage(): ReactNode {
  const metrics = useList('metrics', {});
  return (
    <Page title="Bets and assumptions" lead="What the work rests on, and whether it still holds.">
      {(Object.keys(KINDS) as Kind[]).map((kind) => (
        <Records key={kind} kind={kind} />
      ))}
      <Section title="Metrics">
        <List
          of={metrics}
          empty={
            <Empty icon={Gauge} title="No metrics yet">
              Signals update those under <code>metrics</code> in the charter.
            </Empty>
          }
        >
          {({ name, value, signal, at }) => (
            <Row
              key={name}
              href={to('why', signal)}
              title={<Text>{name}</Text>}
              notes={[<When key="at" at={at} />]}
              end={<strong>{value.toLocaleString('en')}</strong>}
            />
          )}
        </List>
      </Section>
    </Page>
  );
}

function Records({ kind }: { kind: Kind }): ReactNode {
  const { title, icon, hint } = KINDS[kind];
  return (
    <Section title={title}>
      <List
        of={usePages('records', { kind, limit: 10 })}
        empty={
          <Empty icon={icon} title={`No ${kind}s yet`}>
            {hint} <code>charter record {kind}</code> adds one.
          </Empty>
        }
      >
        {({ id, statement = '(erased)', state, expect, review, by, at }) => (
          <Row
            key={id}
            href={to('why', id)}
            title={<Text>{statement}</Text>}
            notes={[
              <When key="at" at={at} />,
              person(by),
              review && (
                <>
                  review <When at={review} />
                </>
              ),
              expect && `expects: ${expect}`,
            ]}
            end={<State of={state} />}
            after={
              state === 'broken' && (
                <Command
                  verb="review"
                  input={(reason) => ({ id, result: 'continue' as const, reason })}
                  label="Restore"
                  title="Does it hold again?"
                  field={{ label: 'What you found (optional)' }}
                >
                  <Text>{statement}</Text>
                </Command>
              )
            }
          />
        )}
      </List>
    </Section>
  );
}
