import { formatFaults, hashFiles, parseCharter, type Files } from '@charter/charter';
import { Problem } from '@charter/contracts';
import type { CheckedFolder } from './rules/administration.ts';

export interface Folder {
  files: Files;
  commit?: string;
}

export type Parsed = ReturnType<typeof parseCharter>;

export function checkFolder({ files, commit }: Folder, parsed: Parsed = parseCharter(files)): CheckedFolder {
  if ('faults' in parsed) throw new Problem('invalid', formatFaults(parsed.faults));
  return { files, commit, hash: hashFiles(files), charter: parsed.charter };
}
