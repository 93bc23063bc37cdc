import { randomBytes } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { freePort, launch, restartable } from './processes.mjs';
import { program } from './programs.mjs';

const CONFIG = fileURLToPath(new URL('../nats/nats.conf', import.meta.url));

/**
 * Runs nats-server on loopback with the deployed configuration and new passwords, keeping JetStream's files in
 * `dir`. Gives `urlFor(user)`, `port`, `stop`, `kill`, `start` and `restart`.
 */
export async function startNats({ dir, port, config = CONFIG }) {
  const nats = await program('nats-server');
  port ||= await freePort();
  const variables = readFileSync(config, 'utf8').match(/NATS_PASSWORD_\w+/g) ?? [];
  const env = Object.fromEntries(variables.map((name) => [name, `p${randomBytes(24).toString('hex')}`]));
  const args = ['--config', config, '--addr', '127.0.0.1', '--port', String(port), '--store_dir', dir];
  const server = await restartable(() =>
    launch(nats.path, args, { env: { ...nats.env, ...env }, ready: /Server is ready/ }),
  );
  const urlFor = (user) =>
    `nats://${user}:${env[`NATS_PASSWORD_${user.toUpperCase().replaceAll('-', '_')}`]}@127.0.0.1:${port}`;
  return { ...server, port, urlFor };
}
