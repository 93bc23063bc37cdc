import { formatFaults, hashFiles, parseCharter, type Files } from '@charter/charter';
import { Problem } from '@charter/contracts';
import type { CheckedFolder } from './rules/administration.ts';

export function checkFolder({ files, commit }: { files: Files; commit?: string }): CheckedFolder {
  const parsed = parseCharter(files);
  if ('faults' in parsed) throw new Problem('invalid', formatFaults(parsed.faults));
  return { files, commit, hash: hashFiles(files), charter: parsed.charter };
}
