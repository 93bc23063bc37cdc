// A back-test over a long history, and what it costs the actions that go on meanwhile.
import { setTimeout as sleep } from 'node:timers/promises';
import { succeeded } from '../support/client.ts';
import { overHttp } from './echo.mjs';
import { ACTIONS_OF_SESSION, lengthOf, serveHistory } from './history.mjs';
import { load } from './load.mjs';
import { residentMiB } from './serve.mjs';

/** It never holds, so every action is judged. */
const MATCH = 'action == "echo:echo" && args.message.endsWith("!")';

export async function run(context) {
  const { url, owner, server, sessions } = await serveHistory(context, lengthOf(context));
  const judged = sessions * ACTIONS_OF_SESSION;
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
    if (successes.total !== sessions) throw new Error(`It read ${successes.total} runs`);
    rows.push({
      during: withLoad ? 'a back-test, with live actions' : 'a back-test',
      'live p50 ms': withLoad ? Math.max(...latencies) : undefined,
      'peak MiB': peak,
      seconds,
      'actions/s': judged / seconds,
      'progress readings': readings.size,
    });
  }
  context.report(
    `A back-test over ${judged.toLocaleString('en')} actions. Live p50 is that of the worst quarter second`,
    rows,
  );
}
