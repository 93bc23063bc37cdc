import { mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join, normalize } from 'node:path';
import { DIALECTS, findProjects, MIGRATED, schemaOf } from './projects.mjs';
import { tablesOf } from './tables.mjs';

let loaded;

async function loadEngine() {
  const bindings = await import('@prisma/schema-engine-wasm/schema_engine_bg');
  const file = new URL('schema_engine_bg.wasm', import.meta.resolve('@prisma/schema-engine-wasm'));
  const { instance } = await WebAssembly.instantiate(readFileSync(file), {
    './schema_engine_bg.js': bindings,
  });
  bindings.__wbg_set_wasm(instance.exports);
  instance.exports.__wbindgen_start();
  return bindings.SchemaEngine;
}

/** The SQL that turns one set of models into another, or nothing if they describe the same tables. */
export async function difference(dialect, from, to) {
  const SchemaEngine = await (loaded ??= loadEngine());
  const { bindMigrationAwareSqlAdapterFactory } = await import('@prisma/driver-adapter-utils');
  const { PrismaBetterSqlite3 } = await import('@prisma/adapter-better-sqlite3');
  // The engine insists on a connection, but comparing two model files takes its dialect from the files.
  const adapter = bindMigrationAwareSqlAdapterFactory(new PrismaBetterSqlite3({ url: ':memory:' }));
  const engine = await SchemaEngine.new({ datamodels: undefined }, () => {}, adapter);
  const target = (models) => ({
    tag: 'schemaDatamodel',
    files: [{ path: 'models.prisma', content: schemaOf(dialect, models) }],
  });
  const { exitCode, stdout } = await engine.diff({
    from: target(from),
    to: target(to),
    script: true,
    exitCode: true,
    filters: { externalTables: [], externalEnums: [] },
  });
  if (exitCode === 0) return undefined;
  return `${(dialect === 'postgres' ? likeSqlite(stdout) : stdout).trim()}\n`;
}

/** Strings sort by their bytes and integers have 64 bits, so that both dialects give the same answers. */
function likeSqlite(sql) {
  return sql.replace(/(?<= )TEXT\b/g, 'TEXT COLLATE "C"').replace(/(?<= )INTEGER\b/g, 'BIGINT');
}

export async function migrate(root, wanted, name, initial) {
  const project = findProjects(root).find(
    (each) => each.name === wanted || join(each.path, '/') === normalize(`${wanted}/`),
  );
  if (!project) throw new Error(`No project named ${wanted} has a prisma/models.prisma.`);
  if (!/^[\w-]+$/.test(name)) throw new Error('The name of a migration may hold letters, digits, - and _.');
  tablesOf(project);

  const scripts = {};
  for (const dialect of Object.keys(DIALECTS)) {
    scripts[dialect] = await difference(dialect, initial ? '' : project.migrated, project.models);
  }
  if (!scripts.sqlite && !scripts.postgres) return `The migrations of ${project.name} are up to date.`;

  if (initial) rmSync(project.folder, { recursive: true, force: true });
  const number = initial ? 1 : parseInt(project.migrations.at(-1)?.name ?? '0', 10) + 1;
  const migration = `${String(number).padStart(4, '0')}_${name}`;
  mkdirSync(join(project.folder, migration), { recursive: true });
  for (const [dialect, sql] of Object.entries(scripts)) {
    writeFileSync(join(project.folder, migration, `${dialect}.sql`), sql ?? '');
  }
  writeFileSync(join(project.folder, MIGRATED), project.models);
  return `Wrote ${project.path}/prisma/migrations/${migration}`;
}
