// The plain call against one made under many rules, by many sessions, each at the end of a chain of delegation.
import { echoCharter, otherRules, overHttp } from './echo.mjs';
import { load, race } from './load.mjs';
import { serve } from './serve.mjs';

const RULES = 1_000;
const SESSIONS = 1_000;
const DEPTH = 5;
const ROOTS_AT_ONCE = 50;

async function descendant(owner) {
  let session = await owner.spawn('caller');
  for (let depth = 0; depth < DEPTH; depth++)
    session = await session.spawn('caller', { permissions: ['echo:call:echo'] });
  return session;
}

export async function run({ quick, report, target, cleanUp }) {
  const plain = await serve(cleanUp, { charter: echoCharter() });
  const crowded = await serve(cleanUp, { charter: echoCharter(otherRules(RULES - 1)) });
  const sessions = [];
  while (sessions.length < SESSIONS)
    sessions.push(
      ...(await Promise.all(Array.from({ length: ROOTS_AT_ONCE }, () => descendant(crowded.owner)))),
    );
  const targets = {
    plain: overHttp(plain.url, [await plain.owner.spawn('caller')]),
    crowded: overHttp(crowded.url, sessions),
  };
  for (const each of Object.values(targets)) await load(each, { count: 2 * SESSIONS });
  const results = await race(targets, { seconds: quick ? 1 : 2 });
  report('An echo call over HTTP, from 32 clients', [
    { under: 'one rule and one session', 'calls/s': results.plain.rate },
    {
      under: '1,000 rules and 1,000 sessions, each five below a root of its own',
      'calls/s': results.crowded.rate,
    },
  ]);
  const ratio = results.crowded.rate / results.plain.rate;
  target('Rate with 1,000 rules and 1,000 sessions five deep ÷ the plain rate', ratio, { atLeast: 0.8 });
}
