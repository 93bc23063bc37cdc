import { Search } from 'lucide-react';
import { useEffect, useEffectEvent, useRef, useState, type ReactNode } from 'react';
import { words } from '../format.ts';
import { useFilters } from '../routing.ts';
import { useKeys } from './keys.ts';

const TYPING_PAUSE = 200;

/** Links that choose what a page shows. */
export function Tabs({
  label,
  tabs,
  current,
}: {
  label: string;
  tabs: Record<string, string>;
  current: string;
}): ReactNode {
  return (
    <nav className="tabs" aria-label={label}>
      {Object.entries(tabs).map(([name, href]) => (
        <a key={name} href={href} aria-current={name === current ? 'page' : undefined}>
          {words(name)}
        </a>
      ))}
    </nav>
  );
}

/** The filter `search` of the address. */
export function SearchBox({ label }: { label: string }): ReactNode {
  const [{ search = '' }, filter] = useFilters();
  const [typed, setTyped] = useState<string>();
  const field = useRef<HTMLInputElement>(null);
  useKeys({ '[Shift]+/': () => field.current?.select() });

  const commit = useEffectEvent((text: string) => filter({ search: text }));
  useEffect(() => {
    if (typed === undefined) return;
    const timer = setTimeout(() => commit(typed), TYPING_PAUSE);
    return () => clearTimeout(timer);
  }, [typed]);
  if (typed === search) setTyped(undefined);

  return (
    <label className="search">
      <Search />
      <input
        ref={field}
        type="search"
        aria-label={label}
        placeholder={label}
        maxLength={400}
        value={typed ?? search}
        onChange={({ target }) => setTyped(target.value)}
        onKeyDown={({ key, currentTarget }) => key === 'Enter' && currentTarget.blur()}
      />
      <kbd aria-hidden>/</kbd>
    </label>
  );
}

/** One filter of the address. `options` gives a label for each value. */
export function Choice({
  name,
  any,
  options,
}: {
  name: string;
  any: string;
  options: Record<string, string>;
}): ReactNode {
  const [{ [name]: value = '' }, filter] = useFilters();
  return (
    <select
      aria-label={words(name)}
      value={value}
      onChange={({ target }) => filter({ [name]: target.value })}
    >
      {Object.entries({ '': any, ...options, ...(value && { [value]: options[value] ?? value }) }).map(
        ([option, label]) => (
          <option key={option} value={option}>
            {label}
          </option>
        ),
      )}
    </select>
  );
}

export function labelled(names: readonly string[]): Record<string, string> {
  return Object.fromEntries(names.map((name) => [name, words(name)]));
}
