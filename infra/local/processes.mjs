import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createServer } from 'node:net';
import { fileURLToPath } from 'node:url';

const tasks = new Set();
let reaper;

/**
 * Tells a helper process what to signal or remove should this process end without doing so, even by SIGKILL.
 * Gives a function that withdraws the task.
 */
export function atDeath(task) {
  if (tasks.size === 0) {
    const script = fileURLToPath(new URL('reaper.mjs', import.meta.url));
    reaper = spawn(process.execPath, [script], {
      stdio: ['pipe', 'ignore', 'ignore'],
      detached: true,
      env: {},
    });
    reaper.unref();
    reaper.stdin.unref();
  }
  tasks.add(task);
  reaper.stdin.write(`+ ${JSON.stringify(task)}\n`);
  return () => {
    if (!tasks.delete(task)) return;
    reaper.stdin.write(`- ${JSON.stringify(task)}\n`);
    if (tasks.size === 0) reaper.stdin.end();
  };
}

/** Any free port, or the `wanted` one provided that it is free. */
export async function freePort(wanted = 0) {
  const server = createServer().listen(wanted, '127.0.0.1');
  await once(server, 'listening').catch(({ code }) => {
    throw new Error(
      `Port ${wanted} cannot be used (${code}). Stop what uses it, or choose another with --port.`,
    );
  });
  const { port } = server.address();
  await once(server.close(), 'close');
  return port;
}

/**
 * Starts a program, which never outlives this process, and resolves once its output matches `ready`.
 * `onOutput` gets everything that it prints, and `files` become its descriptors from 3 on.
 */
export async function launch(
  command,
  args,
  { ready, onOutput, lastSignal = 'SIGKILL', files = [], ...options },
) {
  // In a group of its own, Ctrl-C does not reach it, so that its starter chooses the order of stopping.
  const child = spawn(command, args, {
    ...options,
    stdio: ['ignore', 'pipe', 'pipe', ...files],
    detached: true,
  });
  await once(child, 'spawn');
  const forget = atDeath({ pid: child.pid, signal: lastSignal });
  const exited = once(child, 'exit').then(([code, signal]) => (forget(), code ?? signal));
  const match = await new Promise((resolve, reject) => {
    let early = '';
    for (const stream of [child.stdout, child.stderr])
      stream.setEncoding('utf8').on('data', (text) => {
        onOutput?.(text);
        if (early === undefined) return;
        const found = ready.exec((early += text));
        if (!found) return;
        early = undefined;
        resolve(found);
      });
    child.once('close', () => reject(new Error(`${[command, ...args].join(' ')} did not start:\n${early}`)));
  });
  return { child, match, exited, end: (signal) => (child.kill(signal), exited) };
}

/** A program that can be stopped and started again. Each step does nothing if it has already been taken. */
export async function restartable(begin, { stop = 'SIGTERM', kill = 'SIGKILL' } = {}) {
  let running;
  const end = async (signal) => {
    const last = running;
    running = undefined;
    return (await last?.catch(() => undefined))?.end(signal);
  };
  const server = {
    start: () => (running ??= begin().catch((error) => ((running = undefined), Promise.reject(error)))),
    /** Resolves to the exit code or signal. */
    stop: () => end(stop),
    kill: () => end(kill),
    restart: () => server.stop().then(server.start),
  };
  await server.start();
  return server;
}
