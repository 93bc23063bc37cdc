import { ChevronRight, ListTree } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { useList, usePages, useStatus, type ItemOf } from '../api.ts';
import { count, dollars, person } from '../format.ts';
import { to, useFilters } from '../routing.ts';
import { Choice } from '../ui/controls.tsx';
import { Command } from '../ui/dialog.tsx';
import { Empty, List, Meter, Page, Row } from '../ui/layout.tsx';
import { State, Text, When } from '../ui/text.tsx';
import { AgentChoice, NoMatch } from './activity.tsx';
import { PauseSwitch } from './pause.tsx';

type Session = ItemOf<'sessions'>;

export function SessionsPage(): ReactNode {
  const [{ agent, state }] = useFilters();
  const status = useStatus().data;
  // An agent's sessions may be anywhere in a tree, so that filter lists them all, each with its descendants.
  const sessions = usePages('sessions', { agent, roots: !agent, live: state === 'live' });
  const none = (
    <Empty icon={ListTree} title="No session yet">
      <code>charter spawn AGENT --task …</code> starts one, and so can a trigger.
    </Empty>
  );
  return (
    <Page
      title="Sessions"
      lead="Each run of an agent, with those that it spawned."
      actions={status && <PauseSwitch paused={status.paused} />}
    >
      <div className="filters">
        <AgentChoice />
        <Choice name="state" any="Live and ended" options={{ live: 'Only live' }} />
      </div>
      <List of={sessions} empty={(agent ?? state) ? <NoMatch /> : none}>
        {(session) => <Branch key={session.id} session={session} />}
      </List>
    </Page>
  );
}

function Branch({ session }: { session: Session }): ReactNode {
  const { id, agent, owner, task, state, at, budget, children } = session;
  const [open, setOpen] = useState(false);
  const profile = useList('agents', {}, { pace: false }).items?.find(({ name }) => name === agent);
  return (
    <Row
      href={to('why', id)}
      before={
        children ? (
          <button
            className="icon twist"
            aria-expanded={open}
            aria-label={count(children, 'child session')}
            onClick={() => setOpen(!open)}
          >
            <ChevronRight />
          </button>
        ) : (
          <span className="twist" />
        )
      }
      title={<Text>{task ?? '(erased)'}</Text>}
      notes={[<When key="at" at={at} />, `${agent} for ${person(owner)}`, children && `spawned ${children}`]}
      end={
        <>
          <Budget {...budget} />
          <State of={state === 'live' && profile?.paused ? 'paused' : state} />
        </>
      }
      after={
        <div className="session-commands">
          {state === 'live' && profile && <PauseSwitch agent={agent} paused={profile.paused} quiet />}
          {state !== 'ended' && (
            <Command
              verb="end"
              input={() => ({ id })}
              label="End"
              title={`End this session of ${agent}?`}
              look="danger"
            >
              It and its descendants stop for good, and what they have waiting for approval goes stale.
            </Command>
          )}
        </div>
      }
    >
      {open && <Children parent={id} />}
    </Row>
  );
}

function Children({ parent }: { parent: string }): ReactNode {
  return (
    <div className="children">
      <List of={usePages('sessions', { parent })} empty={null}>
        {(session) => <Branch key={session.id} session={session} />}
      </List>
    </div>
  );
}

function Budget({ spent, limit }: Session['budget']): ReactNode {
  return (
    <span className="budget muted small">
      {dollars(spent)}
      {limit !== null && ` of ${dollars(limit)}`}
      {limit !== null && <Meter share={spent / limit} tone={spent >= limit * 0.9 ? 'warn' : 'info'} />}
    </span>
  );
}
