import { join } from 'node:path';
import { starterFiles, writeFolder } from '@charter/charter';
import { Failure } from '../exit.ts';
import { quoted } from '../harness/configuration.ts';
import { inTheWay, schemaText } from '../local/folder.ts';
import { print, printJson } from '../terminal/output.ts';
import { templates } from './templates.baked.ts';

const SCHEMA_FILE = 'charter.schema.json';

export interface InitOptions {
  template: 'starter' | keyof typeof templates;
  mcp?: string;
  data?: string;
  json?: boolean;
}

/** Every template has the starter's values, heuristics and tests of judgment, which name no integration. */
export async function init(dir: string, { template, mcp, data, json }: InitOptions): Promise<void> {
  const adoption = mcp === undefined ? undefined : await (await import('./mcp.ts')).adopt(mcp, data);
  const files = {
    ...starterFiles({ exampleServer: ['charter', 'example-server'] }),
    ...(template !== 'starter' && templates[template]),
    ...(adoption && { 'charter.yaml': adoption.charter }),
    [SCHEMA_FILE]: schemaText(),
  };
  files['charter.yaml'] = `# yaml-language-server: $schema=${SCHEMA_FILE}\n${files['charter.yaml']}`;
  const [taken] = inTheWay(dir, files);
  if (taken)
    throw new Failure(`${join(dir, taken)} already exists, so nothing was written. Name another folder.`);
  await adoption?.store();
  await writeFolder(dir, files);
  if (json) return printJson({ dir, files: Object.keys(files), ...adoption?.summary });

  const serve = `charter serve --dir ${quoted(dir)}${data ? ` --data ${quoted(data)}` : ''}`;
  print(`Wrote ${adoption ? 'a' : 'an example'} charter to ${dir}. \`${serve}\` runs it.`);
  if (adoption) print(adoption.lines.join('\n'));
  else if (template !== 'starter')
    print('The top of charter.yaml says what to fill in, and `charter doctor` what is missing.');
}
