// The launcher that the `charter` command and the npm scripts share. It has to run on Node 20 with nothing installed.
import { spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, mkdtempSync, renameSync, rmSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { runInForeground } from '../apps/cli/src/foreground.js';

const MAJOR = 24;
const home = join(process.env.XDG_CACHE_HOME || join(homedir(), '.cache'), 'charter', `node-${MAJOR}`);
const CONDA_NODE = join('bin', 'node');
const NPM_NODE = join('node_modules', 'node', 'bin', 'node');

export const nodeIsRecent = Number.parseInt(process.versions.node) >= MAJOR;

/** Under `npm install -g` or `npm pack --dry-run`, npm's inherited settings would misdirect an install of ours. */
export function localNpmEnv() {
  return {
    ...process.env,
    npm_config_global: 'false',
    npm_config_location: 'project',
    npm_config_dry_run: 'false',
  };
}

function cachedNode() {
  return [CONDA_NODE, NPM_NODE].map((path) => join(home, path)).find((path) => existsSync(path));
}

function installers(folder) {
  return [
    [
      'micromamba',
      'create',
      '-qy',
      '-p',
      folder,
      '--override-channels',
      '-c',
      'conda-forge',
      `nodejs=${MAJOR}`,
    ],
    ['npm', 'install', '--prefix', folder, '--no-audit', '--no-fund', `node@${MAJOR}`],
  ];
}

function fetchNode() {
  console.error(`Charter needs Node ${MAJOR} and this is ${process.version}. Fetching it once into ${home}`);
  mkdirSync(dirname(home), { recursive: true });
  // Installed aside and then renamed, so that neither an interruption nor a second launcher meets half a copy.
  const scratch = mkdtempSync(`${home}-`);
  const folder = join(scratch, 'node');
  try {
    for (const [program, ...args] of installers(folder)) {
      // Standard output may be carrying a protocol, so the installer's goes to standard error.
      if (spawnSync(program, args, { stdio: ['ignore', 2, 2], env: localNpmEnv() }).status === 0) {
        renameSync(folder, home);
        break;
      }
      rmSync(folder, { recursive: true, force: true });
    }
  } catch (error) {
    if (!cachedNode()) throw error;
  } finally {
    rmSync(scratch, { recursive: true, force: true });
  }
  return cachedNode();
}

/** Runs a script again, with the same arguments, on a Node that is recent enough; then exits as it did. */
export async function relaunch(script) {
  const node = cachedNode() ?? fetchNode();
  if (!node) {
    console.error(`Could not fetch Node ${MAJOR}. Install it from https://nodejs.org and try again.`);
    process.exit(1);
  }
  process.exit(await runInForeground(node, [fileURLToPath(script), ...process.argv.slice(2)]));
}
