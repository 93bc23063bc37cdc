// Plain JavaScript, because the launcher loads it on an old Node before anything is built.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { constants } from 'node:os';
import { isatty } from 'node:tty';

export async function runInForeground(program, args, env = process.env) {
  const child = spawn(program, args, { stdio: 'inherit', env });
  const signals = ['SIGINT', 'SIGTERM', 'SIGHUP', 'SIGQUIT'];
  const pass = (signal) => {
    // A terminal sends these to the child itself, and many programs take a second one as "quit at once".
    const typed = (signal === 'SIGINT' || signal === 'SIGQUIT') && isatty(0);
    if (!typed) child.kill(signal);
  };
  for (const signal of signals) process.on(signal, pass);
  try {
    const [code, signal] = await once(child, 'exit');
    return code ?? 128 + constants.signals[signal];
  } finally {
    for (const signal of signals) process.off(signal, pass);
  }
}
