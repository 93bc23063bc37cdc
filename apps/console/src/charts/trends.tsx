import type { Counts } from '@charter/contracts';
import type { ReactNode } from 'react';
import { PACE, useVerb } from '../api.ts';
import { count, dollars, duration, percent } from '../format.ts';
import { Pending } from '../ui/layout.tsx';
import { Bars, Tile, type Bar } from './bars.tsx';

export const DAYS = 14;
const DATE = new Intl.DateTimeFormat('en', { month: 'short', day: 'numeric', timeZone: 'UTC' });

/** A denied action troubled nobody either, but it did no work, so it counts on neither side. */
function shareAlone({ alone, asked }: Counts): number | null {
  return alone + asked > 0 ? alone / (alone + asked) : null;
}

export function Trends({ agent, children }: { agent?: string; children?: ReactNode }): ReactNode {
  const { data, error } = useVerb('statistics', { days: DAYS, agent });
  if (!data) return <Pending error={error} />;
  const { items, total } = data;
  const series = (measure: (counts: Counts) => number | null): { total: number | null; bars: Bar[] } => ({
    total: measure(total),
    bars: items.map((day) => ({ label: DATE.format(new Date(day.day)), value: measure(day) })),
  });
  return (
    <div className="tiles">
      <Bars
        title="Needed nobody"
        note={`of ${count(total.alone + total.asked, 'action')}`}
        format={percent}
        most={1}
        {...series(shareAlone)}
      />
      <Bars
        title="Time to approval"
        note={`mean of ${count(total.approved, 'approval')}`}
        format={duration}
        {...series((day) => day.secondsToApproval)}
      />
      <Bars title="Spend" note="on actions and models" format={dollars} {...series((day) => day.spent)} />
      {children}
    </div>
  );
}

const VERDICTS = {
  genuine: 'the critic is genuine',
  performative: 'the critic is performative',
  'too-few': 'too few to judge',
};

/** The share of the critic's objections that changed something, with its interval and the threshold. */
export function Genuineness(): ReactNode {
  const { data, error } = useVerb('genuineness', { since: `${DAYS}d` }, { pace: PACE.slow });
  const ratio = data?.ratio ?? null;
  const [low = 0, high = 0] = data?.interval ?? [];
  const note = error
    ? 'not available'
    : !data || ratio === null
      ? 'no objections yet'
      : VERDICTS[data.verdict];
  const at = (share: number): string => `${share * 100}%`;
  const range =
    data &&
    `From ${percent(low)} to ${percent(high)}, with 95% confidence. The threshold is ${percent(data.threshold)}.`;
  return (
    <Tile title="Genuineness ratio" figure={ratio === null ? '–' : percent(ratio)} note={note}>
      <div className="gauge" title={ratio === null ? undefined : range}>
        {data && ratio !== null && (
          <>
            <span
              className="interval"
              role="img"
              aria-label={range}
              style={{ left: at(low), width: at(high - low) }}
            />
            <span className="threshold" style={{ left: at(data.threshold) }} />
            <span className="point" style={{ left: at(ratio) }} />
          </>
        )}
      </div>
    </Tile>
  );
}
