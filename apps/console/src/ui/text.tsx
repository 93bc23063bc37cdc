import { oneLine, visible } from '@charter/plain-text';
import { useSyncExternalStore, type ReactNode } from 'react';
import { relative, words } from '../format.ts';
import { to } from '../routing.ts';

/** Others' words. What is invisible in them, or would reorder them, is written out and marked. */
export function Text({ children = '', lines }: { children?: string; lines?: boolean }): ReactNode {
  const shown = lines ? visible(children) : oneLine(children);
  const parts = shown === children ? [shown] : shown.split(/((?:\\u[\da-f]{4})+)/);
  return (
    <bdi className={lines ? 'lines' : undefined}>
      {parts.map((part, index) =>
        index % 2 === 0 ? (
          part
        ) : (
          <mark key={index} title="A character that does not show, or that changes the direction of text">
            {part}
          </mark>
        ),
      )}
    </bdi>
  );
}

export function Code({ children }: { children?: string }): ReactNode {
  return (
    <code>
      <Text>{children}</Text>
    </code>
  );
}

/** JSON, so that `"20"` and `20`, or a line break and a second argument, cannot be confused. */
export function Json({ value, label }: { value: unknown; label: string }): ReactNode {
  return (
    <pre className="block exact" tabIndex={0} role="group" aria-label={label}>
      <Text lines>{JSON.stringify(value, null, 2)}</Text>
    </pre>
  );
}

const LINE_KINDS: Record<string, string> = { '+': 'added', '-': 'removed', '@': 'hunk' };

export function Diff({ patch }: { patch: string }): ReactNode {
  const lines = patch.trimEnd().split(/\r?\n/);
  return (
    <pre className="block diff exact" tabIndex={0} role="group" aria-label="The change">
      {lines.map((line, index) => (
        <span key={index} className={/^(\+\+\+|---) /.test(line) ? 'hunk' : LINE_KINDS[line.charAt(0)]}>
          <Text lines>{line || ' '}</Text>
        </span>
      ))}
    </pre>
  );
}

export function RecordLink({ id, children }: { id: string; children?: ReactNode }): ReactNode {
  return (
    <a className="link" href={to('why', id)}>
      {children ?? <Code>{id}</Code>}
    </a>
  );
}

const TICK = 15_000;

function everyTick(listener: () => void): () => void {
  const timer = setInterval(listener, TICK);
  return () => clearInterval(timer);
}

export function When({ at }: { at: string }): ReactNode {
  const now = useSyncExternalStore(everyTick, () => Math.floor(Date.now() / TICK) * TICK);
  return (
    <time dateTime={at} title={new Date(at).toLocaleString()}>
      {relative(at, now)}
    </time>
  );
}

export type Tone = 'good' | 'warn' | 'bad' | 'info' | 'plain';

const STATES: Record<Exclude<Tone, 'plain'>, string> = {
  good: 'done ok live auto holds landed present approved proceed strong genuine added active',
  warn: 'pending approve overdue held stale paused unreviewed unsure weak challenge changed attention deadline assumption-changed',
  bad: 'denied deny failed unknown rejected broken missed failing down no-secret missing stop performative removed contradicted',
  info: 'running taken open waiting approval priority-change',
};
const TONES = new Map(
  Object.entries(STATES).flatMap(([tone, states]) => states.split(' ').map((state) => [state, tone as Tone])),
);

export function State({ of, children }: { of: string; children?: ReactNode }): ReactNode {
  return (
    <span className={`state ${TONES.get(of) ?? 'plain'}`}>
      {children ?? (of === 'ok' ? 'OK' : words(of))}
    </span>
  );
}

const MODES = { auto: 'Runs', approve: 'Asks', deny: 'Denied' };

export function Mode({ of }: { of: keyof typeof MODES }): ReactNode {
  return <State of={of}>{MODES[of]}</State>;
}

/** Labelled values. Those that are undefined are left out. */
export function Facts({ of }: { of: Record<string, ReactNode> }): ReactNode {
  const shown = Object.entries(of).filter(
    ([, value]) => value !== undefined && value !== false && value !== '',
  );
  return (
    shown.length > 0 && (
      <dl className="facts">
        {shown.map(([name, value]) => (
          <div key={name}>
            <dt>
              <Text>{name}</Text>
            </dt>
            <dd>{typeof value === 'string' ? <Text lines>{value}</Text> : value}</dd>
          </div>
        ))}
      </dl>
    )
  );
}

function valueOf(value: unknown, name: string): ReactNode {
  if (value === null || value === undefined) return undefined;
  if (typeof value !== 'object') return String(value);
  const items: unknown[] = Array.isArray(value) ? value : [value];
  if (Object.keys(value).length === 0) return undefined;
  return items.every((item) => typeof item === 'string') ? (
    items.join('\n')
  ) : (
    <Json value={value} label={name} />
  );
}

/** Details of any shape, so that nothing a record holds goes unseen. */
export function Details({ of }: { of: object }): ReactNode {
  const facts = Object.entries(of).map(([name, value]) => [words(name), valueOf(value, name)] as const);
  return <Facts of={Object.fromEntries(facts)} />;
}
