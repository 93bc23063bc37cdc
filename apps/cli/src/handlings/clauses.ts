import type { DriftChange } from '@charter/contracts';
import { indent } from '../terminal/layout.ts';
import { oneLine } from '../terminal/output.ts';
import type { Handling } from '../verbs/handling.ts';

/** A heading for each item with its lines beneath, since whole sentences do not fit a table. */
function entries<Item>(
  items: readonly Item[],
  linesOf: (item: Item) => (string | false | undefined)[],
): string {
  const blocks = items.map((item) => {
    const [heading, ...rest] = linesOf(item).flatMap((line) =>
      line ? oneLine(line.replaceAll('**', '')) : [],
    );
    return `${heading}\n${indent(rest.join('\n'))}`;
  });
  return blocks.join('\n\n') || 'There are none.';
}

export function linesOfChange({ id, change, before, after, notes }: Omit<DriftChange, 'kind'>): string[] {
  return [
    `${change} ${id}${notes.length > 0 ? ` (${notes.join('; ')})` : ''}`,
    ...(before === undefined ? [] : [`  - ${before}`]),
    ...(after === undefined ? [] : [`  + ${after}`]),
  ];
}

export const values: Handling<'values'> = {
  render: ({ items }) => entries(items, ({ rank, id, source, text }) => [`${rank}. ${id} (${source})`, text]),
};

export const axioms: Handling<'axioms'> = {
  render: ({ items }) => entries(items, ({ id, source, text }) => [`${id} (${source})`, text]),
};

export const heuristics: Handling<'heuristics'> = {
  render: ({ items }) =>
    entries(
      items,
      ({ id, source, text, priority, scope, match, effect, origin, provenance, hits, doubts, lastHit }) => [
        `${id} (${source})`,
        text,
        priority !== 0 && `priority: ${priority}`,
        ...Object.entries(scope).map(([kind, names]) => `${kind}: ${names.join(', ')}`),
        effect && `${effect} when: ${match}`,
        `added: in version ${origin.version} by ${origin.by}${provenance ? `, from ${provenance}` : ''}`,
        effect &&
          `hits: ${hits}${doubts > 0 ? ` (${doubts} could not be evaluated)` : ''}${lastHit ? `, last on ${lastHit.action}` : ''}`,
      ],
    ),
};

export const history: Handling<'history'> = {
  render: ({ items }) =>
    entries(
      [...Map.groupBy(items, ({ version, at, by }) => `Version ${version}, ${at}, by ${by}`)],
      ([heading, some]) => [heading, ...some.flatMap(linesOfChange)],
    ),
};
