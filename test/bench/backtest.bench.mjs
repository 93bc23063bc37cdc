// A back-test over a million real actions, and what it costs the actions that go on meanwhile.
import { setTimeout as sleep } from 'node:timers/promises';
import { succeeded } from '../support/client.ts';
import { echoCharter, overHttp } from './echo.mjs';
import { load } from './load.mjs';
import { residentMiB, serve } from './serve.mjs';

const SESSIONS_AT_ONCE = 50;
const ACTIONS_OF_SESSION = 100;
/** It never holds, so every action is judged. */
const MATCH = 'action == "echo:echo" && args.message.endsWith("!")';

export async function run({ quick, report, cleanUp }) {
  const actions = quick ? 50_000 : 1_000_000;
  const { url, owner, server } = await serve(cleanUp, { charter: echoCharter() });
  const count = SESSIONS_AT_ONCE * ACTIONS_OF_SESSION;
  for (let made = 0; made < actions; made += count) {
    const sessions = await Promise.all(Array.from({ length: SESSIONS_AT_ONCE }, () => owner.spawn('caller')));
    await load(overHttp(url, sessions), { count });
    for (const { id } of sessions) succeeded(await owner.post('/v1/outcomes', { about: id, ok: true }));
  }

  const live = overHttp(url, [await owner.spawn('caller')]);
  const rows = [
    {
      during: 'nothing',
      'live p50 ms': (await load(live, { clients: 1, seconds: 2 })).p50,
      'peak MiB': await residentMiB(server),
    },
  ];
  for (const withLoad of [false, true]) {
    const began = performance.now();
    let seconds;
    const testing = owner
      .post('/v1/backtests', { match: MATCH, watch: 'bench' })
      .finally(() => (seconds = (performance.now() - began) / 1000));
    const [latencies, readings] = [[], new Set()];
    let peak = 0;
    while (seconds === undefined) {
      if (withLoad) latencies.push((await load(live, { clients: 1, seconds: 0.25 })).p50);
      else await sleep(250);
      readings.add((await owner.get('/v1/progress/bench')).body.actions);
      peak = Math.max(peak, await residentMiB(server));
    }
    const { successes } = succeeded(await testing);
    if (successes.total * ACTIONS_OF_SESSION !== actions) throw new Error(`It read ${successes.total} runs`);
    rows.push({
      during: withLoad ? 'a back-test, with live actions' : 'a back-test',
      'live p50 ms': withLoad ? Math.max(...latencies) : undefined,
      'peak MiB': peak,
      seconds,
      'actions/s': actions / seconds,
      'progress readings': readings.size,
    });
  }
  report(
    `A back-test over ${actions.toLocaleString('en')} actions. Live p50 is that of the worst quarter second`,
    rows,
  );
}
