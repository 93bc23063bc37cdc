// The npm scripts. Each gets what it needs by itself: a recent Node, the packages and the build.
import { execFileSync, spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, readFileSync, symlinkSync } from 'node:fs';
import { delimiter, dirname, join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { runInForeground } from '../apps/cli/src/foreground.js';
import { localNpmEnv, nodeIsRecent, relaunch } from './node.mjs';

// Preparing a global install from Git, npm links its temporary clone into place, deletes it, and reports success.
const {
  _PACOTE_NO_PREPARE_: fromGit,
  npm_config_global: global,
  npm_config_install_links: copied,
} = process.env;
if (fromGit && global === 'true' && copied !== 'true') {
  console.error('A global install from Git needs one more option: npm install -g --install-links URL');
  process.exit(1);
}

if (!nodeIsRecent) await relaunch(import.meta.url);

process.chdir(fileURLToPath(new URL('..', import.meta.url)));
const [task, ...args] = process.argv.slice(2);
const main = join(process.env.CHARTER_DIST || 'dist', 'main.js');
// Tools find Node by its name, so the recent one has to come first.
process.env.PATH = [dirname(process.execPath), resolve('node_modules/.bin'), process.env.PATH].join(
  delimiter,
);

async function run(program, ...words) {
  const code = await runInForeground(program, words);
  if (code !== 0) process.exit(code);
}

function packagesIn(lockFile) {
  return JSON.parse(readFileSync(lockFile, 'utf8')).packages;
}

function install() {
  const record = 'node_modules/.package-lock.json';
  const installed = existsSync(record) ? packagesIn(record) : undefined;
  const current = Object.entries(packagesIn('package-lock.json')).every(
    ([path, { version, optional }]) => path === '' || optional || installed?.[path]?.version === version,
  );
  if (current) return;
  console.error('Installing packages…');
  // No install script is needed: every native part ships built.
  const words = [...(installed ? ['install', '--no-save'] : ['ci']), '--include=dev', '--ignore-scripts'];
  const { status } = spawnSync('npm', words, { stdio: ['ignore', 2, 2], env: localNpmEnv() });
  if (status !== 0) process.exit(status ?? 1);
}

const build = () => run('node', 'tools/build.mjs');

async function writeStarterIfAbsent() {
  const named = args.some((word) => /^--dir(=|$)/.test(word));
  if (!named && !existsSync('charter')) await run('node', main, 'init');
}

function offerCommand() {
  const folder = resolve('.cache/bin');
  mkdirSync(folder, { recursive: true });
  if (!existsSync(join(folder, 'charter'))) symlinkSync('../../bin/charter.js', join(folder, 'charter'));
  console.log(`\nTo have the \`charter\` command in another terminal:\n\n  export PATH="${folder}:$PATH"\n`);
}

const TASKS = {
  build,
  async start() {
    await build();
    await writeStarterIfAbsent();
    offerCommand();
    await run('node', main, 'serve', ...args);
  },
  async cluster() {
    await build();
    await writeStarterIfAbsent();
    offerCommand();
    await run('node', 'infra/local/cluster.mjs', ...args);
  },
  async 'compose:init'() {
    await build();
    await writeStarterIfAbsent();
    await run('node', main, 'cluster', 'init');
    offerCommand();
  },
  async test() {
    await build();
    await run('node', '--experimental-vm-modules', 'node_modules/jest/bin/jest.js', ...args);
  },
  'test:all'() {
    process.env.CHARTER_TEST_ALL = '1';
    return TASKS.test();
  },
  async bench() {
    await build();
    await run('node', 'test/bench/main.mjs', ...args);
  },
  async simulate() {
    await run('node', 'tools/prisma.mjs', 'generate');
    await run('node', 'test/faults/run.mjs', 'simulation', ...args);
  },
  async chaos() {
    await build();
    await run('node', 'test/faults/run.mjs', 'chaos', ...args);
  },
  async docs() {
    await build();
    await run('node', 'tools/docs.mjs', ...args);
  },
  async typecheck() {
    await run('node', 'tools/prisma.mjs', 'generate');
    // The console has a project of its own, so that no service can lean on a browser's globals.
    for (const project of ['tsconfig.json', 'apps/console']) await run('tsc', '-p', project, ...args);
  },
  async lint() {
    await run('node', 'tools/prisma.mjs', 'generate');
    // The module-boundary rule reads the project graph that this caches, and passes silently without one.
    execFileSync('nx', ['show', 'projects'], { stdio: ['ignore', 'ignore', 'inherit'] });
    // One process for all projects, since each process would load the same types again.
    await run('eslint', '--max-warnings=0', ...(args.length > 0 ? args : ['.']));
    await run('prettier', '--check', '--log-level=warn', '.');
  },
  format: () => run('prettier', '--write', '--log-level=warn', '.'),
};

install();
await TASKS[task]();
