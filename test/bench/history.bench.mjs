// Whether anything takes more time or memory after a million actions than after ten thousand.
import { readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { succeeded } from '../support/client.ts';
import { overHttp } from './echo.mjs';
import { lengthOf, serveHistory, SHORT } from './history.mjs';
import { asking, interleave, load, timed } from './load.mjs';
import { caughtUp, residentMiB } from './serve.mjs';

const IDLE_SHARE = 0.1;

/** The last outcomes set off a look for promotions. If each life cut that short, the next would begin it again. */
async function untilIdle(server) {
  const { child } = await server.start();
  const busySeconds = () => parseInt(readFileSync(`/proc/${child.pid}/schedstat`, 'utf8')) / 1e9;
  for (let before = -Infinity; busySeconds() - before > IDLE_SHARE; await sleep(1_000))
    before = busySeconds();
}

/** One life of a server: its start, up to the oldest session's next action, and then each kind of work. */
async function life({ url, owner, veteran, server, first }, count) {
  const row = {};
  row['Start-up, ms'] = await timed(async () => {
    await server.start();
    await server.ready();
    succeeded(await veteran.do('echo:echo', { message: 'again' }));
    await caughtUp(owner);
  });
  row['Start-up, MiB'] = await residentMiB(server);
  const work = {
    Action: overHttp(url, [veteran]),
    '`queue`': asking(owner, 'GET', '/v1/queue?limit=50'),
    '`why`': asking(owner, 'GET', `/v1/why/${first}`),
    '`done`': asking(owner, 'GET', '/v1/done?limit=50'),
  };
  for (const [name, target] of Object.entries(work)) {
    row[`${name}, ms`] = (await load(target, { clients: 1, count })).p50;
    row[`${name}, MiB`] = await residentMiB(server);
  }
  await server.stop();
  return row;
}

export async function run(context) {
  const { quick, report, target } = context;
  const histories = {};
  for (const [name, actions] of Object.entries({ short: SHORT, long: lengthOf(context) })) {
    histories[name] = await serveHistory(context, actions);
    await untilIdle(histories[name].server);
    await histories[name].server.stop();
  }
  const { actions, data } = histories.long;
  const stored = { 'The log': 'log.db', 'Read models': 'read-models.db', 'Content keys': 'vault.db' };
  const bytes = Object.entries(stored).map(([store, file]) => ({
    store,
    'bytes per action': statSync(join(data, file)).size / actions,
  }));

  const count = quick ? 50 : 150;
  const { short, long } = await interleave(
    { short: () => life(histories.short, count), long: () => life(histories.long, count) },
    3,
  );
  const rows = Object.keys(short).map((measure) => ({
    measure,
    [`at ${SHORT.toLocaleString('en')}`]: short[measure],
    [`at ${actions.toLocaleString('en')}`]: long[measure],
    ratio: long[measure] / short[measure],
  }));
  report(
    'Median time for one caller, and resident memory afterwards, by the number of actions in the log',
    rows,
  );
  report('Stored in SQLite, with sessions and outcomes', bytes);
  for (const [what, unit] of Object.entries({ Time: 'ms', Memory: 'MiB' })) {
    const worst = Math.max(...rows.filter(({ measure }) => measure.endsWith(unit)).map(({ ratio }) => ratio));
    target(`${what} at a million actions ÷ at 10,000, for the worst of five kinds of work`, worst, {
      atMost: 1.5,
    });
  }
}
