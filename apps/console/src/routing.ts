import { useSyncExternalStore } from 'react';

type Filters = Record<string, string | undefined>;

function subscribe(listener: () => void): () => void {
  addEventListener('hashchange', listener);
  return () => removeEventListener('hashchange', listener);
}

/** The path and its filters are both in the fragment, so that no server or proxy logs what was looked for. */
function addressIn(hash: string): { path: string; filters: Filters } {
  const [, path = '/', query = ''] = /^#(\/[^?]*)\??(.*)$/.exec(hash) ?? [];
  return { path, filters: Object.fromEntries(new URLSearchParams(query)) };
}

function useAddress(): ReturnType<typeof addressIn> {
  return addressIn(useSyncExternalStore(subscribe, () => location.hash));
}

function queryOf(filters: Filters): string {
  const query = String(
    new URLSearchParams(Object.entries(filters).filter((pair): pair is [string, string] => !!pair[1])),
  );
  return query && `?${query}`;
}

export function to(page: string, id?: string, filters: Filters = {}): string {
  const rest =
    id === undefined ? '' : `/${encodeURIComponent(id).replaceAll('%3A', ':').replaceAll('%40', '@')}`;
  return `#/${page}${rest}${queryOf(filters)}`;
}

export function go(address: string): void {
  location.hash = address;
}

export function usePath(): [string, (path: string) => void] {
  return [useAddress().path, go];
}

/** Reads the address afresh, since another filter may have changed it after the last render. */
function filter(change: Filters): void {
  const { path, filters } = addressIn(location.hash);
  location.replace(`#${path}${queryOf({ ...filters, ...change })}`);
}

export function useFilters(): [Filters, (change: Filters) => void] {
  return [useAddress().filters, filter];
}
