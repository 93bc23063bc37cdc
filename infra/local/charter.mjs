import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { launch, restartable } from './processes.mjs';

export const CHECKOUT = fileURLToPath(new URL('../..', import.meta.url));
const READY_MS = 45_000;

/** The built command. */
export function main() {
  const file = join(resolve(CHECKOUT, process.env.CHARTER_DIST || 'dist'), 'main.js');
  if (!existsSync(file)) throw new Error(`${file} does not exist. Run \`npm run build\` first.`);
  return file;
}

/**
 * Runs `charter serve`, whole or as one `service`, on a port that stays the same across restarts. Gives `url`,
 * `ready()`, `exited()`, `stop`, `kill`, `start` and `restart`. `under` is a command to run it with, such as a tracer.
 */
export async function startCharter({ service, dir, data, port = 0, under = [], ...options }) {
  let url;
  let exited;
  const server = await restartable(async () => {
    const args = [
      'serve',
      ...(service ? [service] : []),
      '--dir',
      dir,
      '--data',
      data,
      '--port',
      String(port),
    ];
    const [command, ...rest] = [...under, process.execPath, main(), ...args];
    const running = await launch(command, rest, {
      ...options,
      ready: /is serving at (http:\/\/[\d.]+:(\d+))[,\n]/,
    });
    [, url, port] = running.match;
    exited = running.exited;
    return running;
  });
  const ready = async () => {
    for (const deadline = Date.now() + READY_MS; ; await sleep(20)) {
      const reply = await fetch(`${url}/readyz`);
      const body = await reply.text();
      if (reply.ok) return;
      if (Date.now() > deadline) throw new Error(`${service ?? 'Charter'} did not become ready: ${body}`);
    }
  };
  return { ...server, url, ready, exited: () => exited };
}
