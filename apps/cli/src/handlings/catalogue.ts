import { layOut, record } from '../terminal/layout.ts';
import type { Handling } from '../verbs/handling.ts';
import { typesOf, type Schema } from '../verbs/values.ts';

export const catalogue: Handling<'catalogue'> = {
  render(output, { input }) {
    const [only] = output.items;
    if (!input.action || !only) return layOut(output, ['action', 'permission', 'price', 'description']);
    const { input: schema, ...entry }: { input: Schema } = only;
    const rows = Object.entries(schema.properties ?? {}).map(([name, property]) => ({
      option: `--${name}`,
      type: typesOf(property, schema),
      required: schema.required?.includes(name) ?? false,
      description: property.description,
    }));
    return record({ ...entry, arguments: rows });
  },
};
