import stringWidth from 'string-width';
import { oneLine } from './output.ts';

type Row = Record<string, unknown>;

const WIDEST_CELL = 100;

function isRow(value: unknown): value is Row {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

function inline(value: unknown): string {
  if (value === undefined || value === null) return '-';
  if (typeof value === 'boolean') return value ? 'yes' : 'no';
  if (Array.isArray(value)) return value.map(inline).join(', ') || '-';
  if (isRow(value)) {
    return Object.entries(value)
      .map(([name, field]) => `${oneLine(name)} ${inline(field)}`)
      .join(', ');
  }
  return oneLine(String(value));
}

function cell(value: unknown): string {
  const text = inline(value);
  return text.length > WIDEST_CELL ? `${text.slice(0, WIDEST_CELL - 1).toWellFormed()}…` : text;
}

function label(name: string): string {
  return oneLine(name.replace(/[A-Z]/g, (capital) => ` ${capital.toLowerCase()}`));
}

export function indent(text: string): string {
  return text.replace(/^/gm, '  ');
}

/** Columns that no row fills are left out. */
export function table(rows: readonly Row[], wanted?: readonly string[]): string {
  const names = (wanted ?? [...new Set(rows.flatMap(Object.keys))]).filter((name) =>
    rows.some((row) => row[name] !== undefined),
  );
  const columns = names.map((name) => {
    const cells = [label(name).toUpperCase(), ...rows.map((row) => cell(row[name]))];
    const widths = cells.map((text) => stringWidth(text));
    const widest = widths.reduce((a, b) => Math.max(a, b));
    return cells.map((text, line) => text + ' '.repeat(widest - widths[line]!));
  });
  return Array.from({ length: rows.length + 1 }, (_, line) =>
    columns
      .map((column) => column[line])
      .join('  ')
      .trimEnd(),
  ).join('\n');
}

/** One field a line, and never cut short. A list of records becomes a table under its name. */
export function record(fields: object): string {
  const entries = Object.entries(fields).filter(([, value]) => value !== undefined);
  const width = Math.max(...entries.map(([name]) => label(name).length));
  return entries
    .map(([name, value]) =>
      Array.isArray(value) && value.length > 0 && value.every(isRow)
        ? `${label(name)}\n${indent(table(value))}`
        : `${label(name).padEnd(width)}  ${inline(value)}`,
    )
    .join('\n');
}

/** How any reply reads, unless its verb has a rendering of its own. */
export function layOut(reply: unknown, columns?: readonly string[]): string {
  if (!isRow(reply)) return inline(reply);
  const { items, next, ...rest } = reply;
  if (!Array.isArray(items) || !items.every(isRow)) return record(reply) || 'Done.';
  return [items.length > 0 ? table(items, columns) : 'Nothing to list.', record(rest)]
    .filter(Boolean)
    .join('\n\n');
}
