// A plan that changes only a pattern reads no arguments. One that adds a condition must decrypt them all.
import { succeeded } from '../support/client.ts';
import { overHttp } from './echo.mjs';
import { againstWriting, historyCharter } from './history.mjs';
import { load } from './load.mjs';
import { watched } from './serve.mjs';

const PATTERN = { deny: 'echo:call:echo' };
const CONDITION = { allow: 'echo:call:echo', when: "args.message.endsWith('77')" };

export function run(context) {
  return againstWriting(context, 'plan', async ({ url, owner, veteran, server, actions }) => {
    const plan = async (rule) => {
      const files = { 'charter.yaml': historyCharter([rule]) };
      const result = succeeded(await owner.post('/v1/plans', { files }));
      if (!(result.actions >= actions && result.total > 0))
        throw new Error(`It planned ${result.actions} of ${actions} actions, and ${result.total} changed`);
    };
    const { seconds, peak } = await watched(server, () => plan(CONDITION));
    const [pattern, live] = await Promise.all([
      watched(server, () => plan(PATTERN)),
      load(overHttp(url, [veteran]), { clients: 1, seconds: Math.min(1, seconds / 4) }),
    ]);
    return {
      seconds,
      peak: Math.max(peak, pattern.peak),
      'seconds with no condition': pattern.seconds,
      'live p50 ms meanwhile': live.p50,
    };
  });
}
