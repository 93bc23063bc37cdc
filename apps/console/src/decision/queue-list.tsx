import type { QueueItem } from '@charter/contracts';
import { CircleCheck } from 'lucide-react';
import type { ReactNode } from 'react';
import type { Listing } from '../api.ts';
import { to } from '../routing.ts';
import { Empty, List, Row } from '../ui/layout.tsx';
import { State, Text, When } from '../ui/text.tsx';
import { gistOf, titleOf, wordingOf } from './wording.ts';

export function QueueList({
  of,
  current,
  all,
}: {
  of: Listing<QueueItem>;
  current?: string;
  all?: string;
}): ReactNode {
  return (
    <List
      of={of}
      empty={
        <Empty icon={CircleCheck} title="Nothing needs you">
          When an agent needs a decision, it appears here at once.
        </Empty>
      }
    >
      {(item) => (
        <Row
          key={item.id}
          href={to('queue', item.id, { all })}
          current={item.id === current}
          title={<Text>{titleOf(item)}</Text>}
          notes={[<When key="at" at={item.at} />, gistOf(item), item.task]}
          end={<State of={item.kind}>{wordingOf(item).name}</State>}
        />
      )}
    </List>
  );
}
