import { charterJsonSchema, formatFaults, parseCharter, readFolder } from '@charter/charter';
import type { Fault, Files } from '@charter/charter';
import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { EXIT, Failure } from '../exit.ts';
import { note, print, printJson } from '../terminal/output.ts';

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

export async function check(dir: string, json?: boolean): Promise<number> {
  const faults = faultsIn(dir, (await readFolder(dir)).files);
  if (json) printJson({ ok: faults.length === 0, faults });
  else if (faults.length > 0) note(formatFaults(faults));
  else print(`The charter in ${dir} is sound.`);
  return faults.length > 0 ? EXIT.failed : EXIT.done;
}
