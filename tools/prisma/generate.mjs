import { execFile } from 'node:child_process';
import { hash } from 'node:crypto';
import * as fs from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join, relative } from 'node:path';
import { promisify } from 'node:util';
import { difference } from './migrate.mjs';
import { DIALECTS, findProjects, schemaOf } from './projects.mjs';
import { tablesOf } from './tables.mjs';

const require = createRequire(import.meta.url);

const GENERATOR = `generator client {
  provider            = "prisma-client"
  output              = "./client"
  moduleFormat        = "esm"
  importFileExtension = "ts"
}`;

export async function generate(root) {
  const output = join(root, 'libs/read-models/src/generated');
  const projects = findProjects(root);
  const stamp = stampOf(projects);
  const stampFile = join(output, 'stamp');
  if (fs.existsSync(stampFile) && fs.readFileSync(stampFile, 'utf8') === stamp) return;

  const tables = Object.fromEntries(projects.flatMap(tablesOf));
  for (const project of projects) await checkMigrated(project);

  fs.mkdirSync(join(root, '.cache'), { recursive: true });
  const scratch = fs.mkdtempSync(join(root, '.cache/prisma-'));
  try {
    const models = projects.map((project) => project.models).join('\n');
    await Promise.all(Object.keys(DIALECTS).map((dialect) => generateClient(scratch, dialect, models)));
    const staged = join(scratch, 'generated');
    fs.mkdirSync(staged);
    for (const dialect of Object.keys(DIALECTS)) {
      fs.renameSync(join(scratch, dialect, 'client'), join(staged, dialect));
    }
    fs.writeFileSync(join(staged, 'tables.ts'), tablesModule(tables));
    fs.writeFileSync(join(staged, 'migrations.ts'), migrationsModule(projects));
    publish(staged, output);
    fs.writeFileSync(stampFile, stamp);
  } finally {
    fs.rmSync(scratch, { recursive: true, force: true });
  }
}

function stampOf(projects) {
  const tool = fs.readdirSync(import.meta.dirname).map((name) => join(import.meta.dirname, name));
  const sources = tool.map((file) => fs.readFileSync(file, 'utf8'));
  return hash('sha256', JSON.stringify([projects, sources, require('prisma/package.json').version]));
}

async function checkMigrated({ name, models, migrated, migrations }) {
  if (migrations.length > 0 && (models === migrated || !(await difference('postgres', migrated, models))))
    return;
  throw new Error(
    `The models of ${name} differ from its migrations. Run: node tools/prisma.mjs migrate ${name} NAME`,
  );
}

async function generateClient(scratch, dialect, models) {
  const cwd = join(scratch, dialect);
  fs.mkdirSync(cwd);
  fs.writeFileSync(join(cwd, 'schema.prisma'), schemaOf(dialect, `${models}\n${GENERATOR}`));
  // Generating never runs the native engine. Naming any executable keeps Prisma from downloading it.
  const env = { ...process.env, PRISMA_SCHEMA_ENGINE_BINARY: process.execPath, CHECKPOINT_DISABLE: '1' };
  const command = [require.resolve('prisma/build/index.js'), 'generate', '--schema', 'schema.prisma'];
  await promisify(execFile)(process.execPath, command, { cwd, env });
}

/** Renames file by file, so that a compiler or another run of this tool never meets a missing or partial one. */
function publish(staged, output) {
  const files = (folder) =>
    fs
      .readdirSync(folder, { recursive: true, withFileTypes: true })
      .filter((entry) => entry.name.endsWith('.ts'))
      .map((entry) => relative(folder, join(entry.parentPath, entry.name)));
  const wanted = files(staged);
  for (const file of wanted) {
    fs.mkdirSync(dirname(join(output, file)), { recursive: true });
    fs.renameSync(join(staged, file), join(output, file));
  }
  for (const file of files(output))
    if (!wanted.includes(file)) fs.rmSync(join(output, file), { force: true });
}

function tablesModule(tables) {
  const rows = Object.keys(tables).map((name) => `  ${name}: client.${name};\n`);
  return `import type * as client from './sqlite/client.ts';

export interface Rows {\n${rows.join('')}}

export const COLUMNS = ${JSON.stringify(tables, null, 2)} as const;
`;
}

function migrationsModule(projects) {
  const migrations = projects.flatMap((project) =>
    project.migrations.map((migration) => ({ ...migration, name: `${project.name}/${migration.name}` })),
  );
  return `export const MIGRATIONS = ${JSON.stringify(migrations, null, 2)};\n`;
}
