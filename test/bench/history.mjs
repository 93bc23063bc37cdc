// Data folders with a long history, written through the gateway once and shared by the benchmarks of a run.
import { existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { CHECKOUT } from '../../infra/local/charter.mjs';
import { Client, succeeded } from '../support/client.ts';
import { echoCharter, overHttp } from './echo.mjs';
import { load, timed } from './load.mjs';
import { caughtUp, serve } from './serve.mjs';

export const SHORT = 10_000;
export const ACTIONS_OF_SESSION = 100;
const SESSIONS_AT_ONCE = 45;
const ROUND = 5_000;
const TOLD = 50;
const WAITING = 50;
const YEAR = 365 * 24 * 3_600;

export const lengthOf = ({ quick }) => (quick ? 50_000 : 1_000_000);

export function historyCharter(rules) {
  const charter = JSON.parse(echoCharter(rules));
  Object.assign(charter.workspaces.main.agents, {
    teller: { permissions: [{ allow: 'echo:call:echo', mode: 'auto', attention: 'inform' }] },
    asker: { permissions: [{ allow: 'echo:call:echo', mode: 'approve' }] },
  });
  return JSON.stringify(charter);
}

/**
 * Nine actions in ten belong to sessions of 100 with a recorded outcome, and one in a hundred is reported under
 * `done`. The rest belong to one veteran session that lasts throughout. Fifty more wait for approval.
 */
async function write(home, actions) {
  await using cleanUp = new AsyncDisposableStack();
  const { url, owner } = await serve(cleanUp, { charter: historyCharter(), home });
  const [veteran, teller, asker] = await Promise.all(
    ['caller', 'teller', 'asker'].map((agent) => owner.spawn(agent, { timeout: YEAR })),
  );
  const first = succeeded(await veteran.do('echo:echo', { message: 'first' })).id;
  const count = SESSIONS_AT_ONCE * ACTIONS_OF_SESSION;
  const writing = await timed(async () => {
    for (let made = 0; made < actions; made += ROUND) {
      const sessions = await Promise.all(
        Array.from({ length: SESSIONS_AT_ONCE }, () => owner.spawn('caller')),
      );
      await load(overHttp(url, sessions), { count });
      await load(overHttp(url, [teller]), { count: TOLD });
      await load(overHttp(url, [veteran]), { count: ROUND - count - TOLD });
      const outcomes = sessions.map(({ id }) => owner.post('/v1/outcomes', { about: id, ok: true }));
      (await Promise.all(outcomes)).forEach(succeeded);
    }
  });
  for (let at = 0; at < WAITING; at++) succeeded(await asker.do('echo:echo', { message: `ask ${at}` }));
  await caughtUp(owner);
  const sessions = (actions / ROUND) * SESSIONS_AT_ONCE;
  return { actions, sessions, seconds: writing / 1000, first, veteran: veteran.token };
}

const written = new Set();

/**
 * Serves a history of so many actions. Gives what `serve` does, with the `seconds` that it took to write, the
 * number of judged `sessions`, the id of the `first` action, and a client for the `veteran` session.
 */
export async function serveHistory({ cleanUp, reuse }, actions) {
  const home = join(CHECKOUT, `.cache/history-${actions}`);
  const notes = join(home, 'history.json');
  if (!written.has(actions) && !(reuse && actions > SHORT && existsSync(notes))) {
    rmSync(home, { recursive: true, force: true });
    writeFileSync(notes, JSON.stringify(await write(home, actions)));
    written.add(actions);
  }
  const history = JSON.parse(readFileSync(notes, 'utf8'));
  const served = await serve(cleanUp, { charter: historyCharter(), home });
  return { ...served, ...history, veteran: new Client(served.url, history.veteran) };
}

/**
 * Measures something that reads a whole history, on the short one and the long one. `measure` gives its `seconds`,
 * its `peak` MiB and any more columns.
 */
export async function againstWriting(context, name, measure) {
  const rows = [];
  for (const actions of [SHORT, lengthOf(context)]) {
    await using cleanUp = new AsyncDisposableStack();
    const history = await serveHistory({ ...context, cleanUp }, actions);
    const { seconds, peak, ...more } = await measure(history, cleanUp);
    rows.push({ actions, 'written in, s': history.seconds, seconds, 'peak MiB': peak, ...more });
  }
  context.report(`\`${name}\``, rows);
  const long = rows.at(-1);
  context.target(`Time to write the log ÷ time of \`${name}\``, long['written in, s'] / long.seconds, {
    atLeast: 3,
  });
}
