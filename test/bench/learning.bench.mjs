// Imports tau-bench's airline runs, checks back-tests against a count of the file, and reports the search.
import { execFile } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { main } from '../../infra/local/charter.mjs';
import { succeeded } from '../support/client.ts';
import { needsData } from './data-sets.mjs';
import { serve } from './serve.mjs';

/** Each match, and the same test in plain JavaScript. */
const CHECKS = {
  'action == "airline:cancel_reservation"': ({ name }) => name === 'cancel_reservation',
  'action.startsWith("airline:update_")': ({ name }) => name.startsWith('update_'),
  'action == "airline:book_reservation" && size(args.payment_methods) > 1': ({ name, args }) =>
    name === 'book_reservation' && args.payment_methods.length > 1,
  'has(args.cabin) && args.cabin == "business"': ({ args }) => args.cabin === 'business',
  'action == "airline:transfer_to_human_agents"': ({ name }) => name === 'transfer_to_human_agents',
};

const share = ({ flagged, total }) => `${flagged} of ${total}`;
const scored = ({ failures, successes, p, evidence }) => ({
  failures: share(failures),
  successes: share(successes),
  p,
  evidence,
});

export async function run({ data, report, cleanUp }) {
  if (!data) return needsData('learning');
  const file = join(data, 'tau-bench/airline-runs.json');
  const runs = JSON.parse(readFileSync(file, 'utf8')).map(({ reward, traj }) => ({
    ok: reward === 1,
    calls: traj
      .flatMap((message) => message.tool_calls ?? [])
      .map((call) => ({ name: call.function.name, args: JSON.parse(call.function.arguments) })),
  }));
  const tools = new Set(runs.flatMap(({ calls }) => calls.map(({ name }) => name)));
  const actions = Object.fromEntries(
    [...tools].map((name) => [name, { request: `POST /${name}`, permission: `call:${name}` }]),
  );
  // Nothing is ever sent to it. It gives the tools names that a heuristic may use.
  const airline = { kind: 'http', url: 'https://airline.invalid', actions };
  const charter = JSON.stringify({
    org: 'bench',
    members: { owner: { tier: 'executive' } },
    integrations: { airline },
  });
  const { url, owner } = await serve(cleanUp, { charter });
  const env = { CHARTER_URL: url, CHARTER_TOKEN: owner.token };
  const { stdout } = await promisify(execFile)(
    process.execPath,
    [main(), 'import', file, '--integration', 'airline'],
    { env },
  );
  console.log(`\n${stdout.trim()}`);

  const backtest = async (match) => succeeded(await owner.post('/v1/backtests', { match }));
  const rows = [];
  for (const [match, test] of Object.entries(CHECKS)) {
    const count = (ok) => {
      const some = runs.filter((one) => one.ok === ok);
      return share({ total: some.length, flagged: some.filter(({ calls }) => calls.some(test)).length });
    };
    const row = { match, ...scored(await backtest(match)) };
    if (row.failures !== count(false) || row.successes !== count(true))
      throw new Error(
        `The file has ${count(false)} and ${count(true)}, but the back-test gave ${JSON.stringify(row)}`,
      );
    rows.push(row);
  }
  report('Back-tests, each equal to a count of the file', rows);

  const { finding, heldOut } = succeeded(await owner.post('/v1/postmortems'));
  if (!heldOut) return console.log('\nThe search found no condition.');
  report(`The search (${finding}): ${heldOut.match}`, [
    { runs: 'held out', ...scored(heldOut) },
    { runs: 'all', ...scored(await backtest(heldOut.match)) },
  ]);
}
