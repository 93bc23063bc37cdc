import { KeyRound, Plug } from 'lucide-react';
import type { ReactNode } from 'react';
import { useList, useStatus } from '../api.ts';
import { count, person } from '../format.ts';
import { Command } from '../ui/dialog.tsx';
import { Empty, List, Page, Row, Section } from '../ui/layout.tsx';
import { Code, State, Text } from '../ui/text.tsx';

const SOURCES = {
  environment: 'From the environment',
  folder: 'From a mounted folder',
  vault: 'Stored, encrypted',
  missing: 'The charter names it, and it has no value',
};

export function IntegrationsPage(): ReactNode {
  const tier = useStatus().data?.tier;
  return (
    <Page title="Integrations" lead="The systems that agents reach through Charter.">
      <List
        of={useList('integrations', {})}
        empty={
          <Empty icon={Plug} title="Nothing is connected">
            Add a system under <code>integrations</code> in the charter.
          </Empty>
        }
      >
        {({ name, kind, health, detail, actions, secrets, shared, connectedBy }) => (
          <Row
            key={name}
            title={<Text>{name}</Text>}
            notes={[
              kind,
              actions !== undefined && count(actions, 'action'),
              shared && 'whole organisation',
              connectedBy && `connected by ${person(connectedBy)}`,
              ...Object.keys(secrets),
            ]}
            end={<State of={health} />}
          >
            {detail && (
              <p className="aside muted small">
                <Text lines>{detail}</Text>
              </p>
            )}
          </Row>
        )}
      </List>
      {tier === 'executive' && <Secrets />}
    </Page>
  );
}

function Secrets(): ReactNode {
  return (
    <Section title="Secrets" aside={<span className="muted small">A value can be set, and never read</span>}>
      <List
        of={useList('listSecrets', {})}
        empty={
          <Empty icon={KeyRound} title="The charter names no secrets">
            Once an integration has a <code>secret</code>, set its value here.
          </Empty>
        }
      >
        {({ name, source }) => (
          <Row
            key={name}
            title={<Code>{name}</Code>}
            notes={[SOURCES[source]]}
            end={<State of={source === 'missing' ? source : 'present'} />}
            after={
              (source === 'missing' || source === 'vault') && (
                <>
                  <Command
                    verb="setSecret"
                    input={(value = '') => ({ name, value })}
                    label={source === 'vault' ? 'Replace' : 'Set'}
                    title={`Set ${name}`}
                    field={{ label: 'Value', kind: 'secret', required: true }}
                  >
                    It is stored encrypted, and no page or command shows it again.
                  </Command>
                  {source === 'vault' && (
                    <Command
                      verb="deleteSecret"
                      input={() => ({ name })}
                      label="Delete"
                      title={`Delete ${name}?`}
                      look="danger"
                    >
                      Whatever uses it stops working until it is set again.
                    </Command>
                  )}
                </>
              )
            }
          />
        )}
      </List>
    </Section>
  );
}
