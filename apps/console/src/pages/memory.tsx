import type { MemoryView } from '@charter/contracts';
import { Brain } from 'lucide-react';
import type { ReactNode } from 'react';
import { PACE, useList, usePages, useVerb } from '../api.ts';
import { percent, person, words } from '../format.ts';
import { to, useFilters } from '../routing.ts';
import { Choice, SearchBox } from '../ui/controls.tsx';
import { Command } from '../ui/dialog.tsx';
import { Empty, List, Page, Row } from '../ui/layout.tsx';
import { RecordLink, State, Text, When } from '../ui/text.tsx';
import { NoMatch } from './activity.tsx';

const TYPES = { fact: 'Facts', episode: 'Episodes', procedure: 'Procedures' };

export function MemoryPage(): ReactNode {
  const [{ search, freshness, ...filters }] = useFilters();
  const type = filters.type as MemoryView['type'] | undefined;
  const query = search?.trim() ?? '';
  const listed = usePages('memories', { type, stale: freshness ? true : undefined }, { enabled: !query });
  const found = useList('recall', { query, type, limit: 20 }, { enabled: !!query, pace: PACE.never });
  const none = (
    <Empty icon={Brain} title="Nothing is remembered yet">
      Agents and people add to memory with <code>charter remember</code>.
    </Empty>
  );
  return (
    <Page title="Memory" lead="What agents carry from one session to the next.">
      <div className="filters">
        <SearchBox label="Search memory" />
        <Choice name="type" any="Any type" options={TYPES} />
        <Choice name="freshness" any="Fresh and stale" options={{ stale: 'Stale or contradicted' }} />
      </div>
      <List
        of={query ? { ...found, items: found.items?.filter(({ stale }) => stale || !freshness) } : listed}
        empty={query || type || freshness ? <NoMatch /> : none}
      >
        {(memory) => <Memory key={memory.id} memory={memory} />}
      </List>
    </Page>
  );
}

function Memory({ memory }: { memory: MemoryView }): ReactNode {
  const { id, type, content, scope, author, confidence, at, stale, contradictedBy } = memory;
  return (
    <Row
      href={to('why', id)}
      title={
        <span className="prose">
          <Text lines>{content}</Text>
        </span>
      }
      notes={[<When key="at" at={at} />, words(type), scope, person(author), `${percent(confidence)} sure`]}
      end={contradictedBy ? <State of="contradicted" /> : stale && <State of="stale" />}
      after={
        <>
          {type !== 'episode' && (
            <Command
              verb="correct"
              input={(text) => ({ id, content: text })}
              label="Correct"
              title="Correct this memory"
              field={{ label: 'The right wording', initial: content, required: true }}
              look="quiet"
            >
              Later sessions recall the new wording.
            </Command>
          )}
          <Command
            verb="forget"
            input={() => ({ id })}
            label="Forget"
            title="Forget this for good?"
            look="danger"
          >
            <Text>{content.slice(0, 300)}</Text>
          </Command>
        </>
      }
    >
      {contradictedBy && <Contradiction id={contradictedBy} />}
    </Row>
  );
}

function Contradiction({ id }: { id: string }): ReactNode {
  const newer = useVerb('showMemory', { id }, { pace: PACE.never }).data;
  return (
    <p className="aside small">
      <span className="muted">A newer fact says </span>
      <RecordLink id={id}>{newer && <Text>{newer.content.slice(0, 300)}</Text>}</RecordLink>
    </p>
  );
}
