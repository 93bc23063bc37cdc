import type { ReactNode } from 'react';
import { Dialog } from '../ui/dialog.tsx';
import { PLACES } from './places.ts';

const SHORTCUTS = {
  'Next or previous row': 'j k',
  'Open, or confirm': 'Enter',
  Approve: 'a',
  Reject: 'r',
  'Always allow': 'l',
  'Show why': 'w',
  Search: '/',
  'Go to anything': 'Ctrl K',
  Close: 'Esc',
  ...Object.fromEntries(PLACES.map(({ name, key }) => [name, `g ${key}`])),
};

export function Shortcuts({ onClose }: { onClose: () => void }): ReactNode {
  return (
    <Dialog title="Keyboard shortcuts" onClose={onClose}>
      <dl className="shortcuts">
        {Object.entries(SHORTCUTS).map(([what, keys]) => (
          <div key={what}>
            <dt>{what}</dt>
            <dd>
              {keys.split(' ').map((key) => (
                <kbd key={key}>{key}</kbd>
              ))}
            </dd>
          </div>
        ))}
      </dl>
    </Dialog>
  );
}
