import { useSyncExternalStore } from 'react';

const KEY = 'charter.key';
const WORKSPACE = 'charter.workspace';
const RETURN_TO = 'charter.return-to';

export interface Visitor {
  /** The half of the token that scripts hold. The other half is an HttpOnly cookie. */
  key?: string;
  workspace?: string;
  /** What the address said of a sign-in that failed. Anyone can write such an address. */
  refused?: string;
  expired?: boolean;
}

const listeners = new Set<() => void>();
let current: Visitor = {};

function update(change: Visitor): void {
  current = { ...current, ...change };
  for (const listener of listeners) listener();
}

function remember(storage: Storage, name: string, value: string | undefined): void {
  if (value === undefined) storage.removeItem(name);
  else storage.setItem(name, value);
}

async function isAccepted(key: string): Promise<boolean> {
  return (await fetch('/v1/status', { headers: { 'charter-key': key } })).ok;
}

/** Takes the sign-in's result out of the address, so that neither history nor a copied link holds the key. */
function arrive(): void {
  const { key, refused } = Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
  if (location.hash.startsWith('#/') || (key ?? refused) === undefined) return;
  history.replaceState(null, '', `/${localStorage.getItem(RETURN_TO) ?? '#/'}`);
  if (key === undefined || !/^\w+[\w-]*$/.test(key)) return update({ refused });

  const adopt = (): void => {
    localStorage.removeItem(RETURN_TO);
    localStorage.setItem(KEY, key);
    update({ key, refused: undefined, expired: false });
  };
  // Otherwise any site could sign a person out, by linking to a made-up key.
  if (current.key) void isAccepted(key).then((accepted) => accepted && adopt());
  else adopt();
}

export function watchSignIn(): void {
  current = {
    key: localStorage.getItem(KEY) ?? undefined,
    workspace: sessionStorage.getItem(WORKSPACE) ?? localStorage.getItem(WORKSPACE) ?? undefined,
  };
  arrive();
  addEventListener('hashchange', arrive);
  addEventListener('storage', ({ key, newValue }) => key === KEY && update({ key: newValue ?? undefined }));
}

export function visitor(): Visitor {
  return current;
}

function subscribe(listener: () => void): () => void {
  listeners.add(listener);
  return () => listeners.delete(listener);
}

export function useVisitor(): Visitor {
  return useSyncExternalStore(subscribe, visitor);
}

/** Each tab keeps its own, and a new tab starts in the one chosen last. */
export function chooseWorkspace(workspace: string | undefined): void {
  for (const storage of [sessionStorage, localStorage]) remember(storage, WORKSPACE, workspace);
  update({ workspace });
}

/** The page that a link led to while its visitor was signed out opens once they are signed in. */
export function returnHereLater(): void {
  remember(localStorage, RETURN_TO, /^#\/./.test(location.hash) ? location.hash : undefined);
}

export function forgetKey(key: string | undefined, expired: boolean): void {
  if (localStorage.getItem(KEY) === key) localStorage.removeItem(KEY);
  if (current.key === key) update({ key: undefined, refused: undefined, expired });
}
