import { useState, type ReactNode } from 'react';

export interface Bar {
  label: string;
  /** Null where there is nothing to measure. */
  value: number | null;
}

interface BarsProps {
  title: string;
  total: number | null;
  note: string;
  bars: Bar[];
  format: (value: number) => string;
  /** The value of a full bar. The highest by default. */
  most?: number;
}

export function Tile({
  title,
  figure,
  note,
  children,
}: {
  title: string;
  figure: string;
  note: string;
  children: ReactNode;
}): ReactNode {
  return (
    <figure className="tile card">
      <figcaption>{title}</figcaption>
      <strong>{figure}</strong>
      <span className="muted small">{note}</span>
      {children}
    </figure>
  );
}

/** A figure with its history. Pointing at a bar, or the arrow keys, shows that bar's figure instead. */
export function Bars({ title, total, note, bars, format, most }: BarsProps): ReactNode {
  const [index, setIndex] = useState<number>();
  const full = most ?? Math.max(...bars.map(({ value }) => value ?? 0));
  const last = bars.length - 1;
  const { label, value } = bars[index ?? -1] ?? { label: note, value: total };
  const figure = value === null ? '–' : format(value);
  return (
    <Tile title={title} figure={figure} note={label}>
      <div
        className="bars"
        role="slider"
        tabIndex={0}
        aria-label={`${title}, by day`}
        aria-valuemin={0}
        aria-valuemax={last}
        aria-valuenow={index ?? last}
        aria-valuetext={`${label}: ${figure}`}
        onPointerLeave={() => setIndex(undefined)}
        onBlur={() => setIndex(undefined)}
        onKeyDown={({ key }) => {
          const step = { ArrowLeft: -1, ArrowRight: 1 }[key];
          if (step) setIndex(Math.min(last, Math.max(0, (index ?? bars.length) + step)));
        }}
      >
        {bars.map((bar, at) => (
          <span
            key={bar.label}
            className={at === index ? 'chosen' : undefined}
            onPointerEnter={() => setIndex(at)}
          >
            {!!bar.value && <span style={{ height: `${(bar.value / full) * 100}%` }} />}
          </span>
        ))}
      </div>
    </Tile>
  );
}
