import { statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { againstWriting } from './history.mjs';
import { command, scratch } from './serve.mjs';

export function run(context) {
  return againstWriting(context, 'verify', async (history, cleanUp) => {
    const cwd = scratch(cleanUp);
    writeFileSync(join(cwd, 'key.pem'), (await command(history, cwd, 'audit key')).stdout);
    const exporting = await command(history, cwd, 'audit export log.jsonl');
    const { stdout, seconds, peak } = await command(history, cwd, 'verify log.jsonl --key key.pem --json');
    if (!(JSON.parse(stdout).actions >= history.actions)) throw new Error(`Not all were verified: ${stdout}`);
    const megabytes = statSync(join(cwd, 'log.jsonl')).size / 1e6;
    return { seconds, peak, 'exported in, s': exporting.seconds, 'export MB': megabytes };
  });
}
