import {
  charterJsonSchema,
  formatFaults,
  parseCharter,
  readFolder,
  starterFiles,
  writeFolder,
} from '@charter/charter';
import type { Fault, Files } from '@charter/charter';
import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { EXIT, Failure } from '../exit.ts';
import { note, print, printJson } from '../terminal/output.ts';

const SCHEMA_FILE = 'charter.schema.json';

function faultsIn(dir: string, files: Files): Fault[] {
  const parsed = parseCharter(files);
  return 'faults' in parsed ? parsed.faults.map((fault) => ({ ...fault, file: join(dir, fault.file) })) : [];
}

export async function readSoundFolder(dir: string): ReturnType<typeof readFolder> {
  const folder = await readFolder(dir);
  const faults = faultsIn(dir, folder.files);
  if (faults.length > 0) throw new Failure(`The charter has faults.\n${formatFaults(faults)}`);
  return folder;
}

/** What a folder holds that writing these files could replace. Charter files are found in any letter case. */
export function inTheWay(dir: string, files: Files): string[] {
  const wanted = new Set(Object.keys(files).map((path) => path.split('/')[0]!.toLowerCase()));
  return existsSync(dir) ? readdirSync(dir).filter((name) => wanted.has(name.toLowerCase())) : [];
}

export function schemaText(): string {
  return `${JSON.stringify(charterJsonSchema(), null, 2)}\n`;
}

export async function init(dir: string, json?: boolean): Promise<void> {
  const starter = starterFiles({ exampleServer: ['charter', 'example-server'] });
  const files = {
    ...starter,
    'charter.yaml': `# yaml-language-server: $schema=${SCHEMA_FILE}\n${starter['charter.yaml']}`,
    [SCHEMA_FILE]: schemaText(),
  };
  const [taken] = inTheWay(dir, files);
  if (taken)
    throw new Failure(`${join(dir, taken)} already exists, so nothing was written. Name another folder.`);
  await writeFolder(dir, files);
  if (json) printJson({ dir, files: Object.keys(files) });
  else print(`Wrote an example charter to ${dir}. \`charter serve --dir ${dir}\` runs it.`);
}

export async function check(dir: string, json?: boolean): Promise<number> {
  const faults = faultsIn(dir, (await readFolder(dir)).files);
  if (json) printJson({ ok: faults.length === 0, faults });
  else if (faults.length > 0) note(formatFaults(faults));
  else print(`The charter in ${dir} is sound.`);
  return faults.length > 0 ? EXIT.failed : EXIT.done;
}
