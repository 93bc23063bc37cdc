// Whether anything takes more time or memory after a million actions than after ten thousand.
import { statSync } from 'node:fs';
import { join } from 'node:path';
import { succeeded } from '../support/client.ts';
import { overHttp } from './echo.mjs';
import { lengthOf, serveHistory, SHORT } from './history.mjs';
import { asking, interleave, load, timed } from './load.mjs';
import { caughtUp, residentMiB } from './serve.mjs';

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
