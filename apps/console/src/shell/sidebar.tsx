import { Keyboard, LogOut, Search } from 'lucide-react';
import { useMutation } from '@tanstack/react-query';
import { useState, type ReactNode } from 'react';
import { call, useQueue, useStatus } from '../api.ts';
import { words } from '../format.ts';
import { go, to, usePath } from '../routing.ts';
import { stepThroughRows, useKeys } from '../ui/keys.ts';
import { Failure } from '../ui/layout.tsx';
import { Text } from '../ui/text.tsx';
import { chooseWorkspace, forgetKey, useVisitor } from '../visitor.ts';
import { Palette } from './palette.tsx';
import { PLACES } from './places.ts';
import { Shortcuts } from './shortcuts.tsx';

function reveal(link: HTMLElement | null): void {
  link?.scrollIntoView({ block: 'nearest', inline: 'center' });
}

export function Sidebar(): ReactNode {
  const { key } = useVisitor();
  const { data: status } = useStatus();
  const { items = [], more } = useQueue();
  const current = usePath()[0].split('/')[1];
  const [dialog, setDialog] = useState<'palette' | 'shortcuts'>();
  const close = (): void => setDialog(undefined);
  const signOut = useMutation({
    mutationFn: () => call('dropToken', {}, undefined),
    onSuccess: () => forgetKey(key, false),
  });
  useKeys({
    ...Object.fromEntries(PLACES.map((place) => [`g ${place.key}`, () => go(to(place.page))])),
    '$mod+k': () => setDialog('palette'),
    '[Shift]+?': () => setDialog('shortcuts'),
    j: () => stepThroughRows(1),
    k: () => stepThroughRows(-1),
  });

  return (
    <header className="sidebar">
      <div className="brand">
        <div className="logo" />
        <strong>
          <Text>{status?.org ?? 'Charter'}</Text>
        </strong>
      </div>
      {status?.workspaces && status.workspaces.length > 1 && (
        <select
          aria-label="Workspace"
          value={status.workspace}
          onChange={({ target }) => {
            go(to(current === 'why' ? '' : (current ?? '')));
            chooseWorkspace(target.value);
          }}
        >
          {status.workspaces.map((name) => (
            <option key={name}>{name}</option>
          ))}
        </select>
      )}
      <button className="jump" title="Go to a page or record" onClick={() => setDialog('palette')}>
        <Search />
        <span>Go to…</span>
        <kbd aria-hidden>{/Mac/.test(navigator.userAgent) ? '⌘' : 'Ctrl'} K</kbd>
      </button>
      <nav aria-label="Pages">
        {PLACES.map(({ page, name, icon: Icon }) => (
          <a key={page} href={to(page)} {...(page === current && { 'aria-current': 'page', ref: reveal })}>
            <Icon />
            {name}
            {page === 'queue' && items.length > 0 && (
              <span className="count">
                {items.length}
                {more && '+'}
              </span>
            )}
          </a>
        ))}
      </nav>
      <Failure error={signOut.error} />
      <div className="me">
        <div>
          <Text>{status?.member}</Text>
          <div className="muted small">{words(status?.tier ?? '')}</div>
        </div>
        <button
          className="icon keys"
          aria-label="Keyboard shortcuts"
          title="Keyboard shortcuts"
          onClick={() => setDialog('shortcuts')}
        >
          <Keyboard />
        </button>
        <button className="icon" aria-label="Sign out" title="Sign out" onClick={() => signOut.mutate()}>
          <LogOut />
        </button>
      </div>
      {dialog === 'palette' && <Palette onClose={close} />}
      {dialog === 'shortcuts' && <Shortcuts onClose={close} />}
    </header>
  );
}
