import { SearchX } from 'lucide-react';
import { useEffect, useRef, type ReactNode } from 'react';
import { Route, Router, Switch } from 'wouter';
import { cache, isRefusal, useStatus } from '../api.ts';
import { ActivityPage } from '../pages/activity.tsx';
import { AgentPage, AgentsPage } from '../pages/agents.tsx';
import { BetsPage } from '../pages/bets.tsx';
import { ConstitutionPage } from '../pages/constitution.tsx';
import { HomePage } from '../pages/home.tsx';
import { IntegrationsPage } from '../pages/integrations.tsx';
import { MemoryPage } from '../pages/memory.tsx';
import { QueuePage } from '../pages/queue.tsx';
import { SessionsPage } from '../pages/sessions.tsx';
import { WhyPage } from '../pages/why.tsx';
import { usePath } from '../routing.ts';
import { Empty, Page } from '../ui/layout.tsx';
import { Text } from '../ui/text.tsx';
import { chooseWorkspace, useVisitor } from '../visitor.ts';
import { Boundary } from './boundary.tsx';
import { Sidebar } from './sidebar.tsx';
import { SignIn } from './sign-in.tsx';

export function App(): ReactNode {
  const { key } = useVisitor();
  // What one person saw must not show to the next.
  useEffect(() => cache.removeQueries({ type: 'inactive' }), [key]);
  return key ? <Shell /> : <SignIn />;
}

function Shell(): ReactNode {
  const { workspace } = useVisitor();
  const { data: status, error } = useStatus();
  const [path] = usePath();
  const main = useRef<HTMLElement>(null);

  // The remembered workspace may be gone, or no longer this person's.
  const misplaced = workspace !== undefined && isRefusal(error) && error.status !== 401;
  useEffect(() => void (misplaced && chooseWorkspace(undefined)), [misplaced]);

  const page = path.startsWith('/queue') ? '/queue' : path;
  useEffect(() => void scrollTo(0, 0), [path]);
  useEffect(() => main.current?.focus({ preventScroll: true }), [page]);

  return (
    <div className="shell">
      <Sidebar />
      <main ref={main} tabIndex={-1}>
        {error && (
          <p className="banner bad" role="alert">
            <Text>
              {isRefusal(error)
                ? error.message
                : 'Charter cannot be reached, so this may be out of date. Trying again…'}
            </Text>
          </p>
        )}
        {status?.paused && <p className="banner warn">This workspace is paused. No agent in it can act.</p>}
        <Boundary key={page}>
          <Pages key={workspace} />
        </Boundary>
      </main>
    </div>
  );
}

function Pages(): ReactNode {
  return (
    <Router hook={usePath}>
      <Switch>
        <Route path="/" component={HomePage} />
        <Route path="/queue/:id?">{({ id }) => <QueuePage id={id} />}</Route>
        <Route path="/why/:id">{({ id }) => <WhyPage id={id} />}</Route>
        <Route path="/activity/:tab?">{({ tab }) => <ActivityPage tab={tab} />}</Route>
        <Route path="/sessions" component={SessionsPage} />
        <Route path="/agents" component={AgentsPage} />
        <Route path="/agents/:name">{({ name }) => <AgentPage name={name} />}</Route>
        <Route path="/bets" component={BetsPage} />
        <Route path="/memory" component={MemoryPage} />
        <Route path="/constitution/:tab?">{({ tab }) => <ConstitutionPage tab={tab} />}</Route>
        <Route path="/integrations" component={IntegrationsPage} />
        <Route>
          <Page title="Not found">
            <Empty icon={SearchX} title="There is no such page">
              Check the address, or choose a page from the menu.
            </Empty>
          </Page>
        </Route>
      </Switch>
    </Router>
  );
}
