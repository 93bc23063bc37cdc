import { ArrowLeft, MousePointerClick } from 'lucide-react';
import type { ReactNode } from 'react';
import { useQueue } from '../api.ts';
import { Decision } from '../decision/decision.tsx';
import { QueueList } from '../decision/queue-list.tsx';
import { to, useFilters } from '../routing.ts';
import { Tabs } from '../ui/controls.tsx';
import { Empty, Page } from '../ui/layout.tsx';

export function QueuePage({ id }: { id?: string }): ReactNode {
  const [{ all }] = useFilters();
  const queue = useQueue(!!all);
  const next = queue.items?.find((item) => item.id !== id);
  const tabs = { yours: to('queue'), everyone: to('queue', undefined, { all: 'true' }) };
  const isSplit = id !== undefined || next !== undefined;
  return (
    <Page
      wide
      title="Queue"
      lead="What needs a person, the most urgent first."
      actions={<Tabs label="Whose decisions" tabs={tabs} current={all ? 'everyone' : 'yours'} />}
    >
      <div className={isSplit ? 'split' : undefined} data-open={id && true}>
        <div className="split-list" data-follows>
          <QueueList of={queue} current={id} all={all} />
        </div>
        {isSplit && (
          <div className="split-item">
            <a className="back button quiet" href={to('queue', undefined, { all })}>
              <ArrowLeft /> Queue
            </a>
            {id ? (
              <Decision key={id} id={id} next={next && to('queue', next.id, { all })} />
            ) : (
              <div className="card">
                <Empty icon={MousePointerClick} title="Choose an item">
                  <kbd>j</kbd> and <kbd>k</kbd> move, <kbd>a</kbd> approves and <kbd>r</kbd> rejects.
                </Empty>
              </div>
            )}
          </div>
        )}
      </div>
    </Page>
  );
}
