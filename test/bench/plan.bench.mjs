import { readFileSync } from 'node:fs';
import { echoCharter, overHttp } from './echo.mjs';
import { load, timed } from './load.mjs';
import { serve } from './serve.mjs';

const EDITS = {
  'a pattern': [{ deny: 'echo:call:echo' }],
  'a condition': [{ allow: 'echo:call:echo', when: "args.message.endsWith('7')" }],
};

/** Linux reports the most memory that a process has ever held. */
function peakOf({ child: { pid } }) {
  return Number(/VmHWM:\s+(\d+)/.exec(readFileSync(`/proc/${pid}/status`, 'utf8'))[1]) / 1024;
}

export async function run({ quick, report, cleanUp }) {
  const { url, owner, server } = await serve(cleanUp, { charter: echoCharter() });
  const target = overHttp(url, await Promise.all(Array.from({ length: 8 }, () => owner.spawn('caller'))));
  const plan = async (rules) => {
    const { status, body } = await owner.post('/v1/plans', { files: { 'charter.yaml': echoCharter(rules) } });
    if (status !== 200 || body.total === 0) throw new Error(`The plan failed: ${JSON.stringify(body)}`);
    return body;
  };

  const rows = [];
  let written = 0;
  for (const size of quick ? [40_000] : [100_000, 1_000_000]) {
    written += (await load(target, { count: size - written })).count;
    // This waits for the projections, which would otherwise share the process with the plan.
    await owner.get('/v1/actions?limit=1');
    for (const [edit, rules] of Object.entries(EDITS)) {
      let result;
      const seconds = (await timed(async () => (result = await plan(rules)))) / 1000;
      if (result.actions !== written) throw new Error(`It planned ${result.actions} of ${written} actions`);
      const idle = await load(target, { clients: 1, seconds: 1 });
      const planning = plan(rules);
      const busy = await load(target, { clients: 1, seconds: seconds / 2 });
      await planning;
      written += idle.count + busy.count;
      rows.push({
        actions: result.actions,
        edit,
        changed: result.total,
        'planned/s': result.actions / seconds,
        'live p50 ms, idle': idle.p50,
        'live p50 ms, planning': busy.p50,
        'server peak MB': process.platform === 'linux' ? peakOf(await server.start()) : undefined,
      });
    }
  }
  report('History replayed by plan, and one live client meanwhile', rows);
}
