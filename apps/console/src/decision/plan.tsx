import type { ReactNode } from 'react';
import { PACE, useVerb } from '../api.ts';
import { count } from '../format.ts';
import { Pending, Section } from '../ui/layout.tsx';
import { Mode, RecordLink, Text } from '../ui/text.tsx';

/** It replays the log, so it is asked for once, after the rest of the decision has shown. */
export function Plan({ id }: { id: string }): ReactNode {
  const { data, error } = useVerb('preview', { id, limit: 0 }, { pace: PACE.never });
  return (
    <Section title="What it would have changed">
      {!data ? (
        <Pending error={error} />
      ) : (
        <>
          <p>
            {data.total === 0 ? 'None' : data.total.toLocaleString('en')} of{' '}
            {count(data.actions, 'past action')} would be decided differently.
            {data.unknown > 0 && ` ${data.unknown} cannot be judged, as their arguments were erased.`}
          </p>
          {data.groups.map(({ from, to, agent, action, example, reason, count: times }, index) => (
            <div key={index} className="cluster" title={reason}>
              <Mode of={from} /> to <Mode of={to} />
              <RecordLink id={example}>
                <Text>{`${count(times, 'call')} of ${action} by ${agent}`}</Text>
              </RecordLink>
            </div>
          ))}
        </>
      )}
    </Section>
  );
}
