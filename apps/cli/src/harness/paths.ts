import * as fs from 'node:fs';
import { homedir } from 'node:os';
import { basename, dirname, isAbsolute, join, resolve } from 'node:path';

const MOST_LINKS = 40;

/** Follows links, even to a file that does not exist yet. */
export function realPath(path: string, links = 0): string {
  try {
    return fs.realpathSync.native(path);
  } catch {
    if (links > MOST_LINKS) throw new Error(`${path} is a loop of links.`);
    const parent = realPath(dirname(path), links);
    const last = join(parent, basename(path));
    const target = linkTarget(last);
    return target === undefined
      ? last
      : realPath(isAbsolute(target) ? target : `${parent}/${target}`, links + 1);
  }
}

function linkTarget(path: string): string | undefined {
  try {
    return fs.readlinkSync(path);
  } catch {
    return undefined;
  }
}

/** Keeps any `..`, which means something else after a link than before it. */
export function absolute(path: string, from: string): string {
  const expanded = path.replace(/^~(?=\/|$)/, homedir);
  return isAbsolute(expanded) ? expanded : `${from}/${expanded}`;
}

/** The files that a path could mean: a shell follows links before `..`, and most tools after it. */
export function meaningsOf(path: string): string[] {
  return [...new Set([realPath(path), realPath(resolve(path))])];
}

export function isWithin(path: string, folder: string): boolean {
  return `${path}/`.toLowerCase().startsWith(`${folder}/`.replace('//', '/').toLowerCase());
}
