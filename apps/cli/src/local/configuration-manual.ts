import { charterJsonSchema } from '@charter/charter';
import { table } from './manual.ts';

interface Schema {
  $ref?: string;
  allOf?: Schema[];
  anyOf?: Schema[];
  oneOf?: Schema[];
  type?: string | string[];
  enum?: unknown[];
  const?: unknown;
  default?: unknown;
  description?: string;
  required?: string[];
  properties?: Record<string, Schema>;
  additionalProperties?: Schema | boolean;
  items?: Schema;
  definitions?: Record<string, Schema>;
}

const PREFACE = `# Keys of charter.yaml

This page is generated from the schema by \`npm run docs\`. [The charter folder](charter-folder.md) explains the file, and
\`charter schema\` prints the schema for an editor. \`NAME\` is a name of your choice, \`[]\` an item of a list, and \`(http)\` the entry's kind.`;

const code = (value: unknown): string => `\`${typeof value === 'string' ? value : JSON.stringify(value)}\``;

/** Describes each shape once, under the first path that leads to it. */
class Manual {
  readonly sections: string[] = [];
  private readonly titles = new Map<object, string>();
  private readonly waiting: [Schema, string][] = [];

  constructor(private readonly root: Schema) {
    this.waiting.push([root, '']);
    for (const [schema, title] of this.waiting) this.sections.push(this.section(schema, title));
  }

  private resolve({ $ref, allOf = [], ...own }: Schema): Schema {
    const target = $ref ? [this.root.definitions![$ref.split('/').at(-1)!]!] : [];
    return Object.assign({}, ...[...target, ...allOf].map((each) => this.resolve(each)), own) as Schema;
  }

  private section({ properties = {}, required = [] }: Schema, title: string): string {
    const rows = Object.entries(properties).map(([key, written]) => {
      const schema = this.resolve(written);
      const usual =
        schema.default === undefined || /^(\{\}|\[\])$/.test(JSON.stringify(schema.default))
          ? ''
          : code(schema.default);
      const value = this.typeOf(schema, title ? `${title}.${key}` : key, new Set());
      return [code(key), value, required.includes(key) ? 'required' : usual, schema.description ?? ''];
    });
    return `## ${title || 'Top level'}\n\n${table(['Key', 'Value', 'Default', 'Meaning'], rows)}`;
  }

  private typeOf(given: Schema, path: string, within: Set<Schema>): string {
    const schema = this.resolve(given);
    const { items, additionalProperties: values } = schema;
    if (within.has(given)) return 'any';
    const inner = (each: Schema, at: string): string => this.typeOf(each, at, new Set(within).add(given));
    const choices = (schema.anyOf ?? schema.oneOf)?.filter((each) => this.resolve(each).type !== 'null');
    if (choices) {
      const kinds = [...new Set(choices.map((each) => inner(each, path)))];
      return kinds.some((kind) => kind.endsWith(' any')) ? 'any' : kinds.join(' or ');
    }
    if (schema.enum ?? schema.const !== undefined)
      return (schema.enum ?? [schema.const]).map(code).join(', ');
    if (schema.properties) return this.link(schema, path);
    if (items) return `list of ${inner(items, `${path}[]`)}`;
    if (typeof values === 'object') return `names to ${inner(values, `${path}.NAME`)}`;
    return [schema.type ?? 'any'].flat().join(' or ');
  }

  private link(schema: Schema, path: string): string {
    const properties = schema.properties!;
    const tag = ['kind', 'type'].find(
      (key) => properties[key] && this.resolve(properties[key]).const !== undefined,
    );
    const variant = tag && String(this.resolve(properties[tag]!).const);
    if (!this.titles.has(properties)) {
      this.titles.set(properties, variant ? `${path}(${variant})` : path);
      this.waiting.push([schema, this.titles.get(properties)!]);
    }
    const anchor = this.titles
      .get(properties)!
      .toLowerCase()
      .replace(/[^\w -]/g, '')
      .replaceAll(' ', '-');
    return `[${variant || 'keys'}](#${anchor})`;
  }
}

export function configurationManual(): string {
  const [top, ...rest] = new Manual(charterJsonSchema()).sections;
  return [PREFACE, top, ...rest.sort()].join('\n\n');
}
