import { KNOWN_INTEGRATIONS, type ActionDefinition } from '@charter/connectors';
import { typesOf, type Schema } from '../verbs/values.ts';
import { table } from './manual.ts';

const PREFACE = `# Built-in actions

This page is generated from the actions' own definitions by \`npm run docs\`. It assumes that each integration is named
after its kind; [Integrations](integrations.md) explains how to connect one. \`charter catalogue\` lists those that you have.`;

function section(
  integration: string,
  { name, description, permission, effect, price, input }: ActionDefinition,
): string {
  const schema = input as Schema;
  const rows = Object.entries(schema.properties ?? {}).map(([argument, property]) => [
    `\`${argument}\``,
    property.enum?.map((value) => `\`${value}\``).join(', ') ?? typesOf(property, schema).join(', '),
    schema.required?.includes(argument) ? 'required' : 'default' in property ? `\`${property.default}\`` : '',
    property.description ?? '',
  ]);
  const terms = [
    `It needs \`${permission}\``,
    effect ? 'can change things' : 'changes nothing',
    price > 0 && `costs $${price} by default`,
  ];
  return [
    `### ${integration}:${name}`,
    `${description} ${new Intl.ListFormat('en-GB').format(terms.filter((term) => term !== false))}.`,
    table(['Argument', 'Type', 'Default', 'Meaning'], rows),
  ].join('\n\n');
}

export function actionManual(): string {
  const kinds = KNOWN_INTEGRATIONS.flatMap(({ name, actions }) => [
    `## ${name}`,
    ...actions.map((action) => section(name, action)),
  ]);
  return [PREFACE, ...kinds].join('\n\n');
}
