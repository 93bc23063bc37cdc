import { hashFiles, readFolder, writeFolder, type Files } from '@charter/charter';
import type { Client } from '@charter/client';
import { Problem } from '@charter/contracts';
import { existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { Failure } from '../exit.ts';
import { note } from '../terminal/output.ts';
import { inTheWay } from './folder.ts';

async function charterIn(dir: string): Promise<Files | undefined> {
  try {
    return (await readFolder(dir)).files;
  } catch (error) {
    if (error instanceof Problem && error.code === 'not-found') return undefined;
    throw error;
  }
}

function refuse(dir: string, paths: string[]): never {
  throw new Failure(
    `Nothing was written, because ${dir} holds edits that were never applied: ${paths.join(', ')}.\n` +
      'Pull into another folder and merge the two, or apply these edits first.',
  );
}

/** A file is replaced or removed only if the folder is a recorded version, which `pull --version` can bring back. */
export async function writePulled(dir: string, pulled: Files, client: Client): Promise<void> {
  const local = await charterIn(dir);
  const changes = Object.fromEntries(Object.entries(pulled).filter(([path, text]) => local?.[path] !== text));
  const paths = Object.keys(changes);
  const strangers = local
    ? paths.filter((path) => !(path in local) && existsSync(join(dir, path)))
    : inTheWay(dir, pulled);
  if (strangers.length > 0) refuse(dir, strangers);

  const replaced = paths.filter((path) => local && path in local);
  const extra = Object.keys(local ?? {}).filter((path) => !(path in pulled));
  const hash = local && replaced.length + extra.length > 0 ? hashFiles(local) : undefined;
  const recorded = hash && (await client.versions()).items.some((version) => version.hash === hash);
  if (replaced.length > 0 && !recorded) refuse(dir, replaced);

  const { leftOver } = await writeFolder(dir, changes);
  const dropped = new Set(extra.map((path) => path.toLowerCase()));
  for (const path of leftOver.filter((found) => dropped.has(found.toLowerCase()))) {
    if (recorded) rmSync(join(dir, path));
    note(`${recorded ? 'Removed' : 'Kept'} ${join(dir, path)}, which is not part of this version.`);
  }
}
