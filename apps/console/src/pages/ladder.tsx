import { TrendingUp } from 'lucide-react';
import type { ReactNode } from 'react';
import { PACE, useList } from '../api.ts';
import { to } from '../routing.ts';
import { Empty, List, Row, Section } from '../ui/layout.tsx';
import { Code, State, Text, When } from '../ui/text.tsx';

const STAGES = ['A person approves', 'A person is told', 'Only recorded'];

export function Ladder({ agent }: { agent: string }): ReactNode {
  return (
    <Section title="Trust Ladder">
      <List
        of={useList('trust', { agent }, { pace: PACE.slow })}
        empty={
          <Empty icon={TrendingUp} title="No record yet">
            Approvals and good outcomes earn a proposal to trust it further.
          </Empty>
        }
      >
        {({
          rule,
          permission,
          stage,
          approved,
          rejected,
          succeeded,
          failed,
          readiness,
          proposal,
          demotedAt,
        }) => (
          <Row
            key={rule + permission}
            href={proposal ? to('queue', proposal) : to('why', rule)}
            title={<Code>{permission}</Code>}
            notes={[
              ...Object.entries({ approved, rejected, 'went well': succeeded, failed }).map(
                ([name, times]) => times > 0 && `${times} ${name}`,
              ),
              demotedAt && (
                <>
                  demoted <When at={demotedAt} />
                </>
              ),
            ]}
            end={
              <>
                {proposal && <State of="waiting">Promotion waits</State>}
                <span className="ladder muted small">
                  <span role="img" aria-label={`Stage ${stage} of 3`}>
                    {STAGES.map((name, index) => (
                      <span key={name} className={index < stage ? 'reached' : undefined} />
                    ))}
                  </span>
                  {STAGES[stage - 1]}
                </span>
              </>
            }
          >
            {stage < STAGES.length && (
              <p className="aside muted small">
                <Text>{readiness}</Text>
              </p>
            )}
          </Row>
        )}
      </List>
    </Section>
  );
}
