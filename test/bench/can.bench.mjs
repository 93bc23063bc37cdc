// `POST /v1/can` against OPA, with the same 1,000 rules in a form that OPA can index.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { freePort, launch } from '../../infra/local/processes.mjs';
import { condaProgram } from '../../infra/local/programs.mjs';
import { eventually } from '../support/eventually.ts';
import { echoCharter, otherRules } from './echo.mjs';
import { asking, race } from './load.mjs';
import { serve } from './serve.mjs';

const RULES = otherRules(1_000);
const permissionOf = (serial) => `echo:call:team-${serial % RULES.length}/item-${serial}`;
const isAllowed = (serial) => 'allow' in RULES[serial % RULES.length];

async function startOpa(cleanUp, home) {
  const file = join(home, 'rules.rego');
  const rules = RULES.map(
    ({ allow, deny }) =>
      `${allow ? 'allowed' : 'denied'} if glob.match("${allow ?? deny}", [":", "/"], input.permission)`,
  );
  const decision = ['default allow := false', 'allow if {\n  allowed\n  not denied\n}'];
  writeFileSync(file, ['package bench', ...decision, ...rules].join('\n'));
  const address = `127.0.0.1:${await freePort()}`;
  const options = ['--server', '--skip-version-check', '--log-level', 'error', '-a', address];
  // It prints nothing at this log level, and a line for each request would slow it.
  const script = ['-c', 'echo starting; exec "$@"', 'sh', await condaProgram('opa'), 'run', ...options, file];
  const opa = await launch('sh', script, { ready: /starting/ });
  cleanUp.defer(() => opa.end('SIGKILL'));
  const url = `http://${address}`;
  await eventually(async () => (await fetch(`${url}/health`)).ok, 60_000);
  return { url, token: 'none' };
}

export async function run({ quick, report, target, cleanUp }) {
  const { owner, home } = await serve(cleanUp, { charter: echoCharter(RULES) });
  const question = (serial) => ({ permission: permissionOf(serial) });
  const results = await race(
    {
      OPA: {
        ...asking(await startOpa(cleanUp, home), 'POST', '/v1/data/bench/allow', (serial) => ({
          input: question(serial),
        })),
        ok: ({ text }, serial) => text.includes(`"result":${isAllowed(serial)}`),
      },
      Charter: {
        ...asking(await owner.spawn('caller'), 'POST', '/v1/can', question),
        ok: ({ text }, serial) => text.includes(`"decision":"${isAllowed(serial) ? 'auto' : 'deny'}"`),
      },
    },
    { seconds: quick ? 1 : 2 },
  );
  report(
    'Decisions over HTTP under 1,000 rules, from 32 clients',
    Object.entries(results).map(([by, { rate, p50 }]) => ({ by, 'decisions/s': rate, 'p50 ms': p50 })),
  );
  target("Rate of `POST /v1/can` with 1,000 rules ÷ OPA's", results.Charter.rate / results.OPA.rate, {
    atLeast: 1,
  });
}
