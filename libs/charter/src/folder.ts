import { execFile } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { mkdir, readdir, readFile, realpath, rename, stat, writeFile } from 'node:fs/promises';
import { dirname, isAbsolute, join, relative, sep } from 'node:path';
import { promisify } from 'node:util';
import { filesOf, integrationSchema } from '@charter/connectors/definitions';
import { LIMITS, Problem } from '@charter/contracts';
import { legacyHookDecode } from '@exodus/bytes/encoding-lite.js';
import type { Files } from './charter.ts';
import { CHARTER_FILE, FOLDERS, isSafePath, placeOf, SAFE_PATH_ADVICE } from './layout.ts';
import { Source } from './source.ts';

/** Turns "there is no such file" into `undefined`. */
function absent(error: NodeJS.ErrnoException): undefined {
  if (error.code === 'ENOENT' || error.code === 'ENOTDIR') return undefined;
  throw error;
}

function explained(error: NodeJS.ErrnoException): never {
  if (error.syscall === undefined) throw error;
  throw new Problem('invalid', `The charter folder cannot be used: ${error.message}.`);
}

/** Where a path really is, if it exists. Kubernetes mounts files as links into folders that start with "..". */
async function locate(root: string, path: string): Promise<string | undefined> {
  const real = await realpath(join(root, path)).catch(absent);
  if (real === undefined) return undefined;
  const inner = relative(root, real);
  if (isAbsolute(inner) || inner.split(sep).some((part) => /^\.(\.$|[^.])/.test(part))) {
    const message = `${path} is a link that leads out of the charter folder, or to a hidden file. Put a copy there instead.`;
    throw new Problem('invalid', message);
  }
  return real;
}

/** The layout's files that exist, from their standard spelling to the one on disk. */
async function survey(
  root: string,
  folder = '',
  found = new Map<string, string>(),
): Promise<Map<string, string>> {
  for (const name of (await readdir(join(root, folder)).catch(absent))?.sort() ?? []) {
    const path = folder + name;
    if (name.startsWith('.')) continue;
    if (FOLDERS.test(path)) await survey(root, `${path}/`, found);
    const place = placeOf(path);
    if (place === undefined) continue;
    if (found.has(place))
      throw new Problem('invalid', `${found.get(place)} and ${path} are both ${place}. Keep one.`);
    found.set(place, path);
  }
  return found;
}

/** The files that integrations name. Whatever is wrong with charter.yaml is left for `parseCharter` to say. */
function namedFiles(text: string): string[] {
  type Holder = { integrations?: object; workspaces?: Record<string, Holder> } | null | undefined;
  const top = new Source(text).value as Holder;
  return [top, ...Object.values(top?.workspaces ?? {})]
    .flatMap((holder): unknown[] => Object.values(holder?.integrations ?? {}))
    .flatMap((written) => integrationSchema.safeParse(written).data ?? [])
    .flatMap((config) => filesOf(config))
    .filter(isSafePath);
}

/** The commit that holds exactly these files. There is none without Git, or with changes in the folder. */
async function cleanCommit(root: string, paths: readonly string[]): Promise<string | undefined> {
  const git = async (...args: string[]): Promise<string> => {
    const options = ['--no-optional-locks', '-c', 'core.fsmonitor=false'];
    return (
      await promisify(execFile)('git', [...options, ...args], {
        cwd: root,
        timeout: 10_000,
        maxBuffer: LIMITS.charterBytes,
      })
    ).stdout;
  };
  try {
    if ((await git('status', '--porcelain', '--untracked-files=normal', '--', '.')) !== '') return undefined;
    const tracked = new Set((await git('ls-files', '-z')).split('\0'));
    return paths.every((path) => tracked.has(path)) ? (await git('rev-parse', 'HEAD')).trim() : undefined;
  } catch {
    return undefined;
  }
}

async function read(dir: string): Promise<{ files: Files; commit?: string }> {
  const root = await realpath(dir).catch(absent);
  const places = root === undefined ? undefined : await survey(root);
  if (root === undefined || !places?.has(CHARTER_FILE)) {
    const advice = `Name the folder that holds it, or run "charter init" to write an example.`;
    throw new Problem('not-found', `There is no ${CHARTER_FILE} in ${dir}. ${advice}`);
  }
  const files = new Map<string, string>();
  const paths: string[] = [];
  let bytes = 0;
  const take = async (name: string, path: string): Promise<void> => {
    const real = await locate(root, path);
    if (real === undefined) {
      if (places.has(name))
        throw new Problem('invalid', `${path} is a link to nothing. Mend it or remove it.`);
      return;
    }
    const about = await stat(real);
    if (!about.isFile()) throw new Problem('invalid', `${path} must be an ordinary file.`);
    if ((bytes += about.size) > LIMITS.charterBytes) {
      throw new Problem(
        'too-large',
        `With ${path}, the charter is larger than 24 MiB. Remove what it does not need.`,
      );
    }
    files.set(name, legacyHookDecode(await readFile(real), 'utf-8').replace(/\r\n?/g, '\n'));
    paths.push(relative(root, real).replaceAll(sep, '/'));
  };
  for (const [name, path] of places) await take(name, path);
  for (const name of namedFiles(files.get(CHARTER_FILE) ?? '')) if (!files.has(name)) await take(name, name);
  const commit = await cleanCommit(root, paths);
  return { files: Object.fromEntries(files), ...(commit && { commit }) };
}

/** Reads the files that belong to a charter, and nothing else that the folder holds. */
export function readFolder(dir: string): Promise<{ files: Files; commit?: string }> {
  return read(dir).catch(explained);
}

async function write(dir: string, files: Files): Promise<{ leftOver: string[] }> {
  const unsafe = Object.keys(files).find((path) => !isSafePath(path));
  if (unsafe !== undefined)
    throw new Problem('invalid', `${JSON.stringify(unsafe)} cannot be written. ${SAFE_PATH_ADVICE}`);
  await mkdir(dir, { recursive: true });
  const root = await realpath(dir);
  const places = await survey(root);

  // Every path is checked before any is written, so that a refusal leaves the folder as it was.
  const targets = new Map<string, string>();
  for (const [name, text] of Object.entries(files)) {
    const path = places.get(name) ?? name;
    for (let above = dirname(path); above !== '.'; above = dirname(above)) await locate(root, above);
    targets.set((await locate(root, path)) ?? join(root, path), text);
  }
  for (const [target, text] of targets) {
    await mkdir(dirname(target), { recursive: true });
    const draft = join(dirname(target), `.${randomUUID()}`);
    await writeFile(draft, text, { flag: 'wx', mode: (await stat(target).catch(absent))?.mode });
    await rename(draft, target);
  }
  return { leftOver: [...places].filter(([name]) => !Object.hasOwn(files, name)).map(([, path]) => path) };
}

/** Replaces each file whole and deletes nothing. `leftOver` lists charter files there that are not among these. */
export function writeFolder(dir: string, files: Files): Promise<{ leftOver: string[] }> {
  return write(dir, files).catch(explained);
}
