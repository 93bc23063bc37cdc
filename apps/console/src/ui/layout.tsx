import { CharterError } from '@charter/client';
import type { LucideIcon } from 'lucide-react';
import { useEffect, useId, type ReactNode } from 'react';
import type { Listing } from '../api.ts';
import { Text } from './text.tsx';

interface PageProps {
  title: string;
  lead?: ReactNode;
  actions?: ReactNode;
  wide?: boolean;
  children: ReactNode;
}

export function Page({ title, lead, actions, wide, children }: PageProps): ReactNode {
  useEffect(() => void (document.title = `${title} · Charter`), [title]);
  return (
    <div className={wide ? 'page wide' : 'page'}>
      <header className="page-head">
        <div>
          <h1>
            <Text>{title}</Text>
          </h1>
          {lead && <p className="muted">{lead}</p>}
        </div>
        {actions && <div className="cluster">{actions}</div>}
      </header>
      {children}
    </div>
  );
}

export function Section({
  title,
  aside,
  children,
}: {
  title: string;
  aside?: ReactNode;
  children: ReactNode;
}): ReactNode {
  const id = useId();
  return (
    <section className="section" aria-labelledby={id}>
      <div className="section-head">
        <h2 id={id}>{title}</h2>
        {aside}
      </div>
      {children}
    </section>
  );
}

export function Empty({
  icon: Icon,
  title,
  children,
}: {
  icon: LucideIcon;
  title: string;
  children: ReactNode;
}): ReactNode {
  return (
    <div className="empty">
      <Icon />
      <strong>{title}</strong>
      <p>{children}</p>
    </div>
  );
}

export function Failure({ error }: { error: Error | null }): ReactNode {
  return (
    error && (
      <p className="notice bad" role="alert">
        <Text lines>{error instanceof CharterError ? error.message : 'Charter cannot be reached.'}</Text>
      </p>
    )
  );
}

/** Stands in for what has not arrived. */
export function Pending({ error }: { error: Error | null }): ReactNode {
  return error ? (
    <Failure error={error} />
  ) : (
    <div className="pending" role="status" aria-busy aria-label="Loading" />
  );
}

interface ListProps<Item> {
  of: Listing<Item>;
  empty: ReactNode;
  moreLabel?: string;
  children: (item: Item, index: number) => ReactNode;
}

export function List<Item>({ of, empty, moreLabel = 'Show more', children }: ListProps<Item>): ReactNode {
  if (!of.items) return <Pending error={of.error} />;
  return (
    <div className="card">
      {of.items.length === 0 ? empty : <ul className="rows">{of.items.map(children)}</ul>}
      {of.more && (
        <button className="more" data-row onClick={of.more} aria-busy={of.fetchingMore}>
          {moreLabel}
        </button>
      )}
    </div>
  );
}

interface RowProps {
  href?: string;
  current?: boolean;
  title: ReactNode;
  /** Short facts, which are set on one line below the title. */
  notes?: ReactNode[];
  end?: ReactNode;
  /** Outside the link, so they may be buttons. */
  before?: ReactNode;
  after?: ReactNode;
  children?: ReactNode;
}

export function Row({ href, current, title, notes = [], end, before, after, children }: RowProps): ReactNode {
  const shown = notes.filter(Boolean);
  const body = (
    <>
      <div className="row-main">
        <div className="row-title">{title}</div>
        {shown.length > 0 && (
          <div className="row-notes">
            {shown.map((note, index) => (
              <span key={index}>{typeof note === 'string' ? <Text>{note}</Text> : note}</span>
            ))}
          </div>
        )}
      </div>
      {end && <div className="row-end">{end}</div>}
    </>
  );
  return (
    <li>
      <div className="row">
        {before}
        {href ? (
          <a className="row-body" href={href} data-row aria-current={current}>
            {body}
          </a>
        ) : (
          <div className="row-body" data-row tabIndex={-1}>
            {body}
          </div>
        )}
        {after && <div className="row-after">{after}</div>}
      </div>
      {children}
    </li>
  );
}

export function Meter({ share, tone = 'info' }: { share: number; tone?: string }): ReactNode {
  return (
    <span className={`meter ${tone}`} aria-hidden>
      <span style={{ width: `${Math.min(1, share || 0) * 100}%` }} />
    </span>
  );
}
