import { execFile } from 'node:child_process';
import { statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { main } from '../../infra/local/charter.mjs';
import { echoCharter, overHttp } from './echo.mjs';
import { load, timed } from './load.mjs';
import { serve } from './serve.mjs';

const PEAK = 'data:text/javascript,process.on("exit",()=>console.error(process.resourceUsage().maxRSS))';

export async function run({ quick, report, cleanUp }) {
  const { url, owner, home } = await serve(cleanUp, { charter: echoCharter() });
  const options = { cwd: home, env: { ...process.env, CHARTER_URL: url, CHARTER_TOKEN: owner.token } };
  const charter = (line) =>
    promisify(execFile)(process.execPath, ['--import', PEAK, main(), ...line.split(' ')], options);
  writeFileSync(join(home, 'key.pem'), (await charter('audit key')).stdout);
  const target = overHttp(url, await Promise.all(Array.from({ length: 8 }, () => owner.spawn('caller'))));

  const rows = [];
  let [written, writing] = [0, 0];
  for (const actions of quick ? [20_000, 60_000] : [100_000, 400_000]) {
    writing += (await load(target, { count: actions - written })).seconds;
    written = actions;
    const exporting = (await timed(() => charter('audit export log.jsonl'))) / 1000;
    let verified;
    const verifying =
      (await timed(async () => (verified = await charter('verify log.jsonl --key key.pem --json')))) / 1000;
    if (JSON.parse(verified.stdout).actions !== actions)
      throw new Error(`Not all were verified: ${verified.stdout}`);
    rows.push({
      actions,
      'export MB': statSync(join(home, 'log.jsonl')).size / 1e6,
      'written/s': actions / writing,
      'exported/s': actions / exporting,
      'verified/s': actions / verifying,
      'verify ÷ write': writing / verifying,
      'verify peak MB': Number(verified.stderr) / 1024,
    });
  }
  report('Actions written, exported and verified, with the start of each command', rows);
}
