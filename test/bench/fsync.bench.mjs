// Counts the system calls themselves, on every file and thread. It needs strace, which stops the server only for those.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { echoCharter, overHttp } from './echo.mjs';
import { load } from './load.mjs';
import { caughtUp, scratch, serve } from './serve.mjs';

export async function run({ report, target, cleanUp }) {
  const trace = join(scratch(cleanUp), 'trace');
  const under = ['strace', '-D', '-f', '--seccomp-bpf', '-e', 'trace=fsync,fdatasync', '-o', trace];
  const { url, owner } = await serve(cleanUp, { charter: echoCharter(), under });
  const syncs = () => readFileSync(trace, 'utf8').split('sync(').length;
  const rows = [];
  for (const roots of [1, 32]) {
    const door = overHttp(url, await Promise.all(Array.from({ length: roots }, () => owner.spawn('caller'))));
    await load(door, { seconds: 1 });
    const before = syncs();
    const { count } = await load(door, { seconds: 2 });
    await caughtUp(owner);
    rows.push({ sessions: roots, actions: count, 'fsyncs per action': (syncs() - before) / count });
  }
  report('32 clients over HTTP', rows);
  const most = Math.max(...rows.map((row) => row['fsyncs per action']));
  target('fsyncs per action at 32 clients', most, { atMost: 0.25 });
}
