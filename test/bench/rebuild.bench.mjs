import { againstWriting } from './history.mjs';
import { command, watched } from './serve.mjs';

export function run(context) {
  return againstWriting(context, 'rebuild', async (history) => {
    const { seconds, peak } = await watched(history.server, () => command(history, history.home, 'rebuild'));
    return { seconds, peak };
  });
}
