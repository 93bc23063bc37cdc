import { layOut, table } from '../terminal/layout.ts';
import type { Handling } from '../verbs/handling.ts';

function dollars(amount: number): string {
  return `$${amount.toLocaleString('en', { minimumFractionDigits: 2, maximumFractionDigits: 6 })}`;
}

export const usage: Handling<'usage'> = {
  render: ({ items, spent: { workspace, organisation } }) =>
    [
      items.length > 0 && `${table(items.map((item) => ({ ...item, spent: dollars(item.spent) })))}\n`,
      `This workspace spent ${dollars(workspace)}.`,
      organisation !== undefined && `The organisation spent ${dollars(organisation)}.`,
    ]
      .filter(Boolean)
      .join('\n'),
};

export const integrations: Handling<'integrations'> = {
  render: ({ items }) =>
    layOut(
      {
        items: items.map((item) => ({
          ...item,
          secrets: Object.keys(item.secrets).length > 0 ? item.secrets : undefined,
        })),
      },
      ['name', 'kind', 'health', 'actions', 'secrets', 'connectedBy', 'changedBy', 'detail'],
    ),
};

export const statistics: Handling<'statistics'> = {
  render: ({ items, total }) =>
    table(
      [
        ...items.filter((day) => day.alone + day.asked + day.denied + day.spent > 0),
        { day: 'all', ...total },
      ].map((day) => ({ ...day, spent: dollars(day.spent) })),
    ),
};
