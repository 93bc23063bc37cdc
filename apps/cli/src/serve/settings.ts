import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Problem } from '@charter/contracts';

export const LOG_FILE = 'log.db';

/** Where a process finds what it depends on. */
export interface Settings {
  /** Set in a cluster, and only there. */
  natsUrl?: string;
  /** In a cluster, where runs reach the gateway. */
  gatewayUrl?: string;
  logUrl: string;
  readModelsUrl: string;
  vaultUrl: string;
  keysDir: string;
  secretsDir?: string;
}

/** The text of a file that an environment variable names, without the space that editors leave around it. */
export function mounted(variable: string, path: string): string {
  try {
    return readFileSync(path, 'utf8').trim();
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    throw new Problem('invalid', `${variable} names ${path}, which cannot be read (${code}).`);
  }
}

function url(env: NodeJS.ProcessEnv, name: string, schemes: string): string {
  const file = env[`${name}_FILE`];
  if (file && env[name]) throw new Problem('invalid', `Set ${name} or ${name}_FILE, not both.`);
  const value = file ? mounted(`${name}_FILE`, file) : env[name]?.trim();
  if (value) return value;
  throw new Problem(
    'invalid',
    `A service of a cluster needs ${name} (${schemes}) or ${name}_FILE. To run everything in one process, use \`charter serve\` alone.`,
  );
}

export function clusterSettings(env: NodeJS.ProcessEnv): Settings {
  const gatewayUrl = env.CHARTER_URL?.trim() || undefined;
  if (gatewayUrl && !/^https?:$/.test(URL.parse(gatewayUrl)?.protocol ?? ''))
    throw new Problem('invalid', "CHARTER_URL must be the gateway's address, such as http://gateway:7700.");
  return { natsUrl: url(env, 'CHARTER_NATS_URL', 'nats://'), gatewayUrl, ...storeSettings(env) };
}

/** A cluster's stores and keys, which is all that an operator's command needs of it. */
export function storeSettings(env: NodeJS.ProcessEnv): Settings {
  const logUrl = url(env, 'CHARTER_LOG_URL', 'esdb:// or postgres://');
  const database = url(env, 'CHARTER_DATABASE_URL', 'postgres://');
  const keysDir = env.CHARTER_KEYS_DIR;
  if (!keysDir)
    throw new Problem(
      'invalid',
      'Set CHARTER_KEYS_DIR to the keys that `charter keys init DIR` made for this cluster.',
    );
  const secretsDir = env.CHARTER_SECRETS_DIR || undefined;
  return { logUrl, readModelsUrl: database, vaultUrl: database, keysDir, secretsDir };
}

export function embeddedSettings(data: string, env: NodeJS.ProcessEnv): Settings {
  return {
    logUrl: `sqlite:${join(data, LOG_FILE)}`,
    readModelsUrl: `sqlite:${join(data, 'read-models.db')}`,
    vaultUrl: `sqlite:${join(data, 'vault.db')}`,
    keysDir: join(data, 'keys'),
    secretsDir: env.CHARTER_SECRETS_DIR || undefined,
  };
}
