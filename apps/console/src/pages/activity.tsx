import type { ActionState, WorkState } from '@charter/contracts';
import { Activity, Briefcase, RadioTower, SearchX } from 'lucide-react';
import { useEffect, type ReactNode } from 'react';
import { PACE, useList, usePages } from '../api.ts';
import { dollars, person } from '../format.ts';
import { to, useFilters } from '../routing.ts';
import { Choice, labelled, SearchBox, Tabs } from '../ui/controls.tsx';
import { Empty, List, Page, Row } from '../ui/layout.tsx';
import { Code, State, Text, When } from '../ui/text.tsx';
import { ACTION_STATES, WORK_STATES } from './states.baked.ts';

const PERIODS = { '1h': 'Last hour', '24h': 'Last 24 hours', '7d': 'Last 7 days', '30d': 'Last 30 days' };
const TABS = { actions: to('activity'), work: to('activity', 'work'), signals: to('activity', 'signals') };
/** A search reads on unasked until it has found this many. */
const ENOUGH = 10;

export function ActivityPage({ tab = 'actions' }: { tab?: string }): ReactNode {
  return (
    <Page
      title="Activity"
      lead="What agents did, and what set them going."
      actions={<Tabs label="Kind of activity" tabs={TABS} current={tab} />}
    >
      {tab === 'work' ? <Work /> : tab === 'signals' ? <Signals /> : <Actions />}
    </Page>
  );
}

export function AgentChoice(): ReactNode {
  const agents = useList('agents', {}, { pace: PACE.slow }).items ?? [];
  return (
    <Choice
      name="agent"
      any="Any agent"
      options={Object.fromEntries(agents.map(({ name }) => [name, name]))}
    />
  );
}

export function NoMatch(): ReactNode {
  return (
    <Empty icon={SearchX} title="Nothing matches">
      Try other words, or fewer filters.
    </Empty>
  );
}

function Actions(): ReactNode {
  const [{ search, agent, state, since, session, trace }, filter] = useFilters();
  const filters = { search, agent, state: state as ActionState | undefined, since, session, trace };
  const actions = usePages('actions', filters, { pace: search ? PACE.never : PACE.usual });
  const { items, more, fetchingMore, error } = actions;
  const searching = !!search && !!more && !error && (items?.length ?? 0) < ENOUGH;
  useEffect(() => void (searching && !fetchingMore && more?.()), [searching, fetchingMore, more]);

  const empty = Object.values(filters).some(Boolean) ? (
    !searching && <NoMatch />
  ) : (
    <Empty icon={Activity} title="No agent has acted yet">
      Start one with <code>charter spawn</code>. Each action, allowed or not, is listed here.
    </Empty>
  );
  return (
    <>
      <div className="filters">
        <SearchBox label="Search actions and permissions" />
        <AgentChoice />
        <Choice name="state" any="Any state" options={labelled(ACTION_STATES)} />
        <Choice name="since" any="Any time" options={PERIODS} />
        {(session ?? trace) && (
          <button className="button" onClick={() => filter({ session: undefined, trace: undefined })}>
            Show every {session ? 'session' : 'trace'}
          </button>
        )}
      </div>
      <List of={actions} empty={empty} moreLabel={searching ? 'Searching further back…' : undefined}>
        {(action) => (
          <Row
            key={action.id}
            href={to('why', action.id)}
            title={<Code>{action.permission}</Code>}
            notes={[
              <When key="at" at={action.at} />,
              `${action.agent} for ${person(action.owner)}`,
              action.action,
              action.approved && 'approved',
              action.state === 'done' && action.price && dollars(action.price),
              action.shadow && `shadow: ${action.shadow}`,
            ]}
            end={<State of={action.state} />}
          />
        )}
      </List>
    </>
  );
}

function Work(): ReactNode {
  const [{ agent, state }] = useFilters();
  const work = usePages('work', { agent, state: state as WorkState | undefined });
  const none = (
    <Empty icon={Briefcase} title="No work yet">
      A trigger in the charter turns a signal into work, and agents can suggest some.
    </Empty>
  );
  return (
    <>
      <div className="filters">
        <AgentChoice />
        <Choice name="state" any="Any state" options={labelled(WORK_STATES)} />
      </div>
      <List of={work} empty={(agent ?? state) ? <NoMatch /> : none}>
        {(item) => (
          <Row
            key={item.id}
            href={to('why', item.id)}
            title={<Text>{item.task ?? item.subject}</Text>}
            notes={[<When key="at" at={item.at} />, item.agent, `priority ${item.priority}`, item.subject]}
            end={<State of={item.state} />}
          />
        )}
      </List>
    </>
  );
}

function Signals(): ReactNode {
  return (
    <List
      of={usePages('signals', {})}
      empty={
        <Empty icon={RadioTower} title="No signal has arrived">
          Webhooks and schedules under <code>sources</code> in the charter are listed here.
        </Empty>
      }
    >
      {({ id, type, subject, at }) => (
        <Row
          key={id}
          href={to('why', id)}
          title={<Code>{type}</Code>}
          notes={[<When key="at" at={at} />, subject]}
        />
      )}
    </List>
  );
}
