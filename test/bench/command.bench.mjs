// Whole processes, started through the package's `bin` as a harness starts them.
import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { CHECKOUT } from '../../infra/local/charter.mjs';
import { echoCharter } from './echo.mjs';
import { interleave, timed } from './load.mjs';
import { scratch, serve } from './serve.mjs';

const BIN = join(CHECKOUT, 'bin/charter.js');

export async function run({ quick, report, target, cleanUp }) {
  const charter = echoCharter([{ allow: 'harness:run:git status', mode: 'auto' }]);
  const { url, owner } = await serve(cleanUp, { charter });
  const cwd = scratch(cleanUp);
  const { token } = await owner.spawn('caller');
  const env = { ...process.env, XDG_CONFIG_HOME: scratch(cleanUp), CHARTER_URL: url, CHARTER_TOKEN: token };
  const use = {
    hook_event_name: 'PreToolUse',
    tool_name: 'Bash',
    tool_input: { command: 'git status' },
    cwd,
  };
  const running = (args) => async () => ({
    ms: await timed(() => execFileSync(process.execPath, args, { cwd, env, input: JSON.stringify(use) })),
  });
  const results = await interleave(
    {
      'node -e 0': running(['-e', '0']),
      'charter can': running([BIN, 'can', 'echo:call:echo']),
      'charter hook': running([BIN, 'hook', 'claude-code']),
    },
    quick ? 9 : 21,
  );
  report(
    'From start to exit',
    Object.entries(results).map(([name, { ms }]) => ({ command: `\`${name}\``, ms })),
  );
  for (const name of ['charter can', 'charter hook'])
    target(`Time of \`${name}\` ÷ that of \`node -e 0\``, results[name].ms / results['node -e 0'].ms, {
      atMost: 3,
    });
}
