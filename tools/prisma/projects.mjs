import { existsSync, globSync, readFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';

export const DIALECTS = { sqlite: 'sqlite', postgres: 'postgresql' };

/** The models as they stood at the project's last migration. */
export const MIGRATED = 'migrated.prisma';

/** Line endings must not change a migration's checksum. */
const read = (file) => readFileSync(file, 'utf8').replaceAll('\r\n', '\n');

export function findProjects(root) {
  return globSync('{apps,libs,services}/*/prisma/models.prisma', { cwd: root })
    .sort()
    .map((file) => {
      const path = dirname(dirname(file));
      const folder = join(root, path, 'prisma/migrations');
      return {
        name: basename(path),
        path,
        folder,
        models: read(join(root, file)),
        migrated: existsSync(join(folder, MIGRATED)) ? read(join(folder, MIGRATED)) : '',
        migrations: globSync('*/sqlite.sql', { cwd: folder })
          .map(dirname)
          .sort()
          .map((name) => ({
            name,
            sqlite: read(join(folder, name, 'sqlite.sql')),
            postgres: read(join(folder, name, 'postgres.sql')),
          })),
      };
    });
}

export const schemaOf = (dialect, models) =>
  `${models}\ndatasource db {\n  provider = "${DIALECTS[dialect]}"\n}\n`;
