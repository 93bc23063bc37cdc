import { Activity, Bot, Brain, Waypoints } from 'lucide-react';
import { useState, type KeyboardEvent, type ReactNode } from 'react';
import { useList } from '../api.ts';
import { go, to } from '../routing.ts';
import { Dialog } from '../ui/dialog.tsx';
import { Text } from '../ui/text.tsx';
import { PLACES } from './places.ts';

const RECORD = /^([a-z]{3}_[\w:-]+|(charter|value|heuristic|axiom):[\w.:@+-]+)$/;

export function Palette({ onClose }: { onClose: () => void }): ReactNode {
  const [typed, setTyped] = useState('');
  const [chosen, setChosen] = useState(0);
  const agents = useList('agents', {}).items ?? [];
  const search = typed.trim();
  const named = [
    ...PLACES.map(({ name, icon, page }) => ({ name, icon, href: to(page) })),
    ...agents.map(({ name }) => ({ name, icon: Bot, href: to('agents', name) })),
  ];
  const options = [
    ...(RECORD.test(search) ? [{ name: `Why ${search}`, icon: Waypoints, href: to('why', search) }] : []),
    ...named.filter(({ name }) => name.toLowerCase().includes(search.toLowerCase())).slice(0, PLACES.length),
    ...Object.entries(search ? { activity: Activity, memory: Brain } : {}).map(([page, icon]) => ({
      name: `Search ${page} for “${search}”`,
      icon,
      href: to(page, undefined, { search }),
    })),
  ];

  const open = (href: string): void => {
    onClose();
    go(href);
  };
  const steer = (event: KeyboardEvent): void => {
    const step = { ArrowDown: 1, ArrowUp: options.length - 1 }[event.key];
    if (step) setChosen((chosen + step) % options.length);
    else if (event.key === 'Enter' && options[chosen]) open(options[chosen].href);
    else return;
    event.preventDefault();
  };

  return (
    <Dialog title="Go to" onClose={onClose}>
      <input
        role="combobox"
        aria-label="A page, an agent or a record’s id"
        placeholder="A page, an agent or a record’s id"
        aria-expanded
        aria-controls="places"
        aria-activedescendant={`place-${chosen}`}
        maxLength={200}
        value={typed}
        onChange={({ target }) => (setTyped(target.value), setChosen(0))}
        onKeyDown={steer}
      />
      <ul id="places" role="listbox" aria-label="Places" className="options">
        {options.map(({ name, icon: Icon, href }, index) => (
          <li
            key={href}
            id={`place-${index}`}
            role="option"
            aria-selected={index === chosen}
            onClick={() => open(href)}
          >
            <Icon />
            <Text>{name}</Text>
          </li>
        ))}
      </ul>
    </Dialog>
  );
}
