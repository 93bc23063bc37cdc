import type { Backtest } from '@charter/contracts';
import type { ReactNode } from 'react';
import { percent } from '../format.ts';
import { Meter, Section } from '../ui/layout.tsx';
import { RecordLink, State, Text } from '../ui/text.tsx';

const EVIDENCE = { strong: 'Strong evidence', weak: 'Weak evidence', none: 'No evidence' };

export function BacktestView({ title, of }: { title: string; of: Backtest }): ReactNode {
  return (
    <Section title={title} aside={<State of={of.evidence}>{EVIDENCE[of.evidence]}</State>}>
      <div className="pair">
        <Side name="failures caught" tone="good" of={of.failures} />
        <Side name="successes held up" tone="warn" of={of.successes} />
      </div>
      {of.note && (
        <p className="muted small">
          <Text>{of.note}</Text>
        </p>
      )}
    </Section>
  );
}

function Side({ name, tone, of }: { name: string; tone: string; of: Backtest['failures'] }): ReactNode {
  const { flagged, total, interval, examples } = of;
  return (
    <div className="stack">
      <span>
        <strong>
          {flagged} of {total}
        </strong>{' '}
        {name}
      </span>
      <Meter share={flagged / total} tone={tone} />
      <span className="cluster muted small">
        {total > 0 && `Likely ${interval.map(percent).join(' to ')}`}
        {examples.slice(0, 3).map(({ id, about }, index) => (
          <RecordLink key={id ?? about} id={id ?? about}>
            Example {index + 1}
          </RecordLink>
        ))}
      </span>
    </div>
  );
}
