import { useEffect, useEffectEvent } from 'react';
import { tinykeys } from 'tinykeys';

/** Binds shortcuts while a component shows. They are quiet in a field, and while a dialog is open. */
export function useKeys(bindings: Record<string, () => void>): void {
  const press = useEffectEvent((keys: string, event: KeyboardEvent) => {
    if (document.querySelector('dialog[open]')) return;
    event.preventDefault();
    bindings[keys]?.();
  });
  const bound = Object.keys(bindings).join('\n');
  useEffect(() => {
    const handlers = bound
      .split('\n')
      .map((keys) => [keys, (event: KeyboardEvent) => press(keys, event)] as const);
    return tinykeys(window, Object.fromEntries(handlers));
  }, [bound]);
}

/** Moves to the next or the previous row. Where a list stands beside its open item, that opens the row too. */
export function stepThroughRows(step: 1 | -1): void {
  const rows = [...document.querySelectorAll<HTMLElement>('main [data-row]')].filter((row) =>
    row.checkVisibility(),
  );
  const focused = rows.findIndex((row) => row.contains(document.activeElement));
  const from = focused >= 0 ? focused : rows.findIndex((row) => row.ariaCurrent === 'true');
  const row = rows[Math.max(0, from + step)];
  row?.focus();
  if (row?.closest('[data-follows]')) row.click();
}
