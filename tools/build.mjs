// Bundles the product into dist/, or into the folder under .cache/ that CHARTER_DIST names.
import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import * as fs from 'node:fs';
import { dirname, join, resolve, sep } from 'node:path';

process.chdir(resolve(import.meta.dirname, '..'));
const dist = resolve(process.env.CHARTER_DIST || 'dist');
const stampFile = join(dist, '.inputs');

// The folder is emptied of whatever the build did not write, so it must not be one that holds anything else.
if (dist !== resolve('dist') && !dist.startsWith(resolve('.cache') + sep)) {
  console.error('CHARTER_DIST must name a folder under .cache/');
  process.exit(2);
}

/** Packages that Nest and pg load only for features that we do not use. */
const UNUSED_PEERS = [
  '@fastify/multipart',
  '@fastify/view',
  '@nestjs/platform-express',
  '@nestjs/websockets',
  'amqp-connection-manager',
  'amqplib',
  'class-transformer',
  'class-validator',
  'ioredis',
  'kafkajs',
  'mqtt',
  'pg-native',
];

/** Bundled CommonJS packages expect `require`. A chunk may have a `process` of its own. */
const BANNER = `const require = globalThis.process.getBuiltinModule('node:module').createRequire(import.meta.url);`;

function filesUnder(folder) {
  return fs
    .readdirSync(folder, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => join(entry.parentPath, entry.name));
}

function stampOfInputs() {
  const sources = ['apps', 'examples', 'libs', 'services', 'tools'].flatMap(filesUnder);
  const hash = createHash('sha256');
  for (const file of [...sources, 'package.json', 'package-lock.json', 'tsconfig.base.json'].sort()) {
    const stat = file.endsWith('.test.ts') ? undefined : fs.statSync(file, { throwIfNoEntry: false });
    if (stat) hash.update(`${file} ${stat.size} ${stat.mtimeMs}\n`);
  }
  return hash.digest('hex');
}

async function bundle() {
  const { build } = await import('esbuild');
  const { baked, decorators } = await import('./build/plugins.mjs');
  const { dependencies } = JSON.parse(fs.readFileSync('package.json', 'utf8'));
  const { declarations } = await import('./build/declarations.mjs');
  const { consoleFiles } = await import('./build/console.mjs');
  const server = build({
    entryPoints: {
      main: 'apps/cli/src/main.ts',
      client: 'libs/client/src/index.ts',
      // Programs of their own, which are looked for beside the chunks that start them.
      'chunks/parse-folder': 'services/policy/src/parse-folder.ts',
      'chunks/extract-text': 'libs/connectors/src/built-in/web/extract-text.ts',
    },
    outdir: dist,
    chunkNames: 'chunks/[name]-[hash]',
    bundle: true,
    splitting: true,
    write: false,
    format: 'esm',
    platform: 'node',
    target: 'node24',
    tsconfig: 'tsconfig.base.json',
    external: [...Object.keys(dependencies), ...UNUSED_PEERS],
    banner: { js: BANNER },
    plugins: [baked, decorators],
    logLevel: 'warning',
  });
  const [{ outputFiles }, pages] = await Promise.all([server, consoleFiles(join(dist, 'console'))]);
  return [...outputFiles, ...pages, ...(await declarations(join(dist, 'types')))];
}

/** Each file appears whole, and chunks before the entry points, so a command that starts meanwhile still works. */
function publish(outputs) {
  const chunksFirst = outputs.toSorted((a, b) => b.path.length - a.path.length);
  for (const { path, contents } of chunksFirst) {
    fs.mkdirSync(dirname(path), { recursive: true });
    fs.writeFileSync(`${path}.${process.pid}.part`, contents);
    fs.renameSync(`${path}.${process.pid}.part`, path);
  }
  const current = new Set(outputs.map(({ path }) => path));
  for (const file of filesUnder(dist)) {
    if (!current.has(file) && !file.endsWith('.part')) fs.rmSync(file, { force: true });
  }
}

try {
  execFileSync(process.execPath, ['tools/prisma.mjs', 'generate'], { stdio: ['ignore', 2, 2] });
  const stamp = stampOfInputs();
  if (!fs.existsSync(stampFile) || fs.readFileSync(stampFile, 'utf8') !== stamp) {
    publish(await bundle());
    fs.writeFileSync(stampFile, stamp);
  }
} catch (error) {
  // esbuild and the generator have already printed their own errors.
  if (!error.errors && !error.status) console.error(error);
  process.exit(1);
}
