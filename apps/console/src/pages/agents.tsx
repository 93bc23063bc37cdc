import { Bot, Lock } from 'lucide-react';
import type { ReactNode } from 'react';
import { useList, usePages } from '../api.ts';
import { DAYS, Trends } from '../charts/trends.tsx';
import { count } from '../format.ts';
import { to } from '../routing.ts';
import { Empty, List, Page, Pending, Row, Section } from '../ui/layout.tsx';
import { Code, Mode, State, Text, When } from '../ui/text.tsx';
import { Ladder } from './ladder.tsx';
import { PauseSwitch } from './pause.tsx';

export function AgentsPage(): ReactNode {
  return (
    <Page title="Agents" lead="Who may do what, and how far each is trusted.">
      <List
        of={useList('agents', {})}
        empty={
          <Empty icon={Bot} title="This workspace has no agents">
            Add one under <code>agents</code> in the charter, and run <code>charter apply</code>.
          </Empty>
        }
      >
        {({ name, domain, rules, paused }) => (
          <Row
            key={name}
            href={to('agents', name)}
            title={<Text>{name}</Text>}
            notes={[count(rules, 'rule'), domain]}
            end={<State of={paused ? 'paused' : 'active'} />}
          />
        )}
      </List>
    </Page>
  );
}

export function AgentPage({ name }: { name: string }): ReactNode {
  const { items, error } = useList('agents', {});
  const agent = items?.find((one) => one.name === name);
  const actions = (
    <>
      {['activity', 'sessions'].map((page) => (
        <a key={page} className="button quiet" href={to(page, undefined, { agent: name })}>
          Its {page}
        </a>
      ))}
      {agent && <PauseSwitch agent={name} paused={agent.paused} />}
    </>
  );
  return (
    <Page
      title={name}
      lead={agent?.domain && <Text>{`In the domain ${agent.domain}.`}</Text>}
      actions={actions}
    >
      {!items && <Pending error={error} />}
      {items && !agent && (
        <p className="notice warn">The charter gives no agent of this name a profile in this workspace.</p>
      )}
      {agent?.paused && <p className="notice warn">This agent is paused. None of its sessions can act.</p>}
      {agent && <Permissions agent={name} />}
      {agent && <Ladder agent={name} />}
      <Section title={`The last ${DAYS} days`}>
        <Trends agent={name} />
      </Section>
    </Page>
  );
}

function Permissions({ agent }: { agent: string }): ReactNode {
  return (
    <Section title="Permissions">
      <List
        of={usePages('permissions', { agent, limit: 100 })}
        empty={
          <Empty icon={Lock} title="It may do nothing">
            What no rule allows is denied.
          </Empty>
        }
      >
        {({ rule, permission, mode, when, unless, delegatable, expires }) => (
          <Row
            key={rule}
            href={to('why', rule)}
            title={<Code>{permission}</Code>}
            notes={[
              when && (
                <>
                  when <Code>{when}</Code>
                </>
              ),
              unless && `unless ${unless}`,
              delegatable && 'delegatable',
              expires && (
                <>
                  expires <When at={expires} />
                </>
              ),
            ]}
            end={<Mode of={mode} />}
          />
        )}
      </List>
    </Section>
  );
}
