import { randomBytes } from 'node:crypto';
import { chmodSync, existsSync, mkdirSync, readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { newMemberToken, Problem } from '@charter/contracts';
import { createKeys, KEY_FILES } from '@charter/vault';
import { SERVICE_NAMES } from '../serve/services.ts';
import { mounted } from '../serve/settings.ts';

/** The users in infra/nats/nats.conf. */
const NATS_USERS = new Set([...SERVICE_NAMES, 'memory', 'dialectic', 'post-mortem', 'outside']);

/** NATS reads a password as a configuration value, so it has to begin with a letter. */
const newPassword = (): string => `p${randomBytes(24).toString('hex')}`;

/**
 * Writes whichever of a cluster's keys and passwords the folder lacks. Compose mounts each file with its mode, for
 * containers that run as other users, so the files are readable and it is the folder that is private.
 */
export function createClusterSecrets(dir: string): void {
  mkdirSync(dir, { recursive: true, mode: 0o700 });
  const names = readdirSync(dir);
  if (names.length > 0 && !names.includes('content.key'))
    throw new Problem('conflict', `${dir} holds other files. Name a new or empty folder.`);
  chmodSync(dir, 0o700);
  createKeys(dir);

  const written: string[] = [...KEY_FILES, 'nats.env'];
  const keep = (name: string, fresh: string): string => {
    const file = join(dir, name);
    if (!existsSync(file)) writeFileSync(file, `${fresh}\n`, { flush: true });
    written.push(name);
    return mounted('The folder of secrets', file);
  };
  keep('owner.token', newMemberToken());
  keep(
    'database.url',
    `postgres://charter:${keep('postgres.password', newPassword())}@postgres:5432/charter`,
  );
  const variables = [...NATS_USERS].map((user) => {
    const name = `nats-${user}.url`;
    const password = URL.parse(keep(name, `nats://${user}:${newPassword()}@nats:4222`))?.password ?? '';
    if (!/^[a-z]\w+$/i.test(password)) {
      throw new Problem(
        'invalid',
        `The password in ${join(dir, name)} must be letters and digits, and begin with a letter. Delete the file to get a new one.`,
      );
    }
    return `export NATS_PASSWORD_${user.toUpperCase().replaceAll('-', '_')}=${password}\n`;
  });
  writeFileSync(join(dir, 'nats.env'), variables.join(''), { flush: true });
  for (const name of written) chmodSync(join(dir, name), 0o644);
}
