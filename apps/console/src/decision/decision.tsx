import type { QueueItem, Settlement } from '@charter/contracts';
import { CircleCheck, CircleSlash } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { isRefusal, PACE, useVerb } from '../api.ts';
import { DAYS } from '../charts/trends.tsx';
import { dollars, person } from '../format.ts';
import { go, to } from '../routing.ts';
import { useKeys } from '../ui/keys.ts';
import { Pending, Section } from '../ui/layout.tsx';
import { Code, Diff, Facts, Json, RecordLink, State, Text, When } from '../ui/text.tsx';
import { Choices } from './choices.tsx';
import { useOtherWorkspaces } from './elsewhere.ts';
import { Grounds } from './grounds.tsx';
import { titleOf, wordingOf } from './wording.ts';

export type Outcome = Pick<Settlement, 'version' | 'patch'> & { title: string };

/**
 * One queue item in full. Once settled it stays on the page, so that a second click or key press can never land on
 * an item that nobody has read.
 */
export function Decision({ id, next }: { id: string; next?: string }): ReactNode {
  const [outcome, setOutcome] = useState<Outcome>();
  const { data: item, error } = useVerb('show', { id }, { pace: PACE.usual, enabled: !outcome });
  const why = item?.about ?? id;
  const gone = isRefusal(error) && error.code === 'not-found';
  const { looking } = useOtherWorkspaces(id, gone && !item);
  useKeys({ w: () => go(to('why', why)) });

  if (looking) return <Pending error={null} />;
  if (outcome || gone) return <Settled {...{ outcome, why, next }} />;
  if (!item) return <Pending error={error} />;
  return (
    <article className="decision card" aria-label="The decision">
      <header>
        <div className="cluster muted small">
          <State of={item.kind}>{wordingOf(item).name}</State>
          <span>
            Raised <When at={item.at} />
          </span>
          {item.expires && (
            <span>
              Expires <When at={item.expires} />
            </span>
          )}
          <span className="push">
            <RecordLink id={why}>Why?</RecordLink>
          </span>
        </div>
        <h2>
          <Text>{titleOf(item)}</Text>
        </h2>
      </header>
      {item.action && <Call item={item} />}
      <Grounds item={item} />
      {item.agent && <Asker item={item} agent={item.agent} />}
      <Choices item={item} onSettled={setOutcome} />
    </article>
  );
}

function Call({ item: { permission, args, observed, price } }: { item: QueueItem }): ReactNode {
  return (
    <Section title="The exact call">
      {args ? (
        <Json value={args} label="Arguments" />
      ) : (
        <p className="notice warn">Its arguments have been erased.</p>
      )}
      <Facts
        of={{
          Needs: <Code>{permission}</Code>,
          'Only while': observed && <Code>{JSON.stringify(observed)}</Code>,
          Price: price === undefined ? undefined : dollars(price),
        }}
      />
    </Section>
  );
}

function Asker({ item: { task, owner, session }, agent }: { item: QueueItem; agent: string }): ReactNode {
  const record = useVerb('statistics', { agent, days: DAYS }, { pace: PACE.slow }).data?.total;
  return (
    <Section title="Who asks">
      <Facts
        of={{
          Agent: (
            <>
              <a className="link" href={to('agents', agent)}>
                <Text>{agent}</Text>
              </a>
              , for <Text>{person(owner ?? '')}</Text>
              {session && (
                <>
                  , in <RecordLink id={session}>this session</RecordLink>
                </>
              )}
            </>
          ),
          Task: task,
          [`Last ${DAYS} days`]: record
            ? `${record.alone} ran alone, ${record.approved} approved, ${record.rejected} rejected, ${record.denied} denied, ${record.failed} failed`
            : '…',
        }}
      />
    </Section>
  );
}

function Settled({ outcome, why, next }: { outcome?: Outcome; why: string; next?: string }): ReactNode {
  const Icon = outcome ? CircleCheck : CircleSlash;
  return (
    <div className="decision card">
      <div className="empty" role="status">
        <Icon />
        <strong>{outcome?.title ?? 'This is not waiting for a decision'}</strong>
        <p>
          {!outcome && 'It has been settled, or has expired.'}
          {outcome?.version && (
            <>
              It holds from now on, as version {outcome.version}. <code>charter pull</code> writes it into
              your folder.
            </>
          )}
          {outcome?.patch && 'Nothing changes until this patch is committed to the charter folder.'}
        </p>
        <div className="cluster">
          <a className="button" href={next ?? to('queue')} ref={outcome && focus}>
            {next ? 'Next item' : 'Back to the queue'}
          </a>
          <a className="button quiet" href={to('why', why)}>
            Show why
          </a>
        </div>
      </div>
      {outcome?.patch && <Diff patch={outcome.patch} />}
    </div>
  );
}

function focus(element: HTMLElement | null): void {
  element?.focus();
}
