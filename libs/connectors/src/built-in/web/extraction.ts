import { execFile } from 'node:child_process';
import { extname } from 'node:path';
import { fileURLToPath } from 'node:url';
import { LIMITS, Problem } from '@charter/contracts';
import type { Args } from '../../connector.ts';
import { before } from '../../deadline.ts';

/** The build puts this program beside the bundle. */
const PROGRAM = fileURLToPath(new URL(`extract-text${extname(import.meta.url)}`, import.meta.url));

const lanes: Promise<unknown>[] = [Promise.resolve(), Promise.resolve()];

function run(args: string[], bytes: Buffer, deadline: number): Promise<Args> {
  return new Promise((resolve, reject) => {
    const refuse = (why: string): void =>
      reject(new Problem('upstream', `The document cannot be read: ${why}`));
    const timeout = deadline - Date.now();
    if (timeout <= 0) return refuse('no time was left.');
    const options = {
      env: {},
      timeout,
      killSignal: 'SIGKILL',
      maxBuffer: LIMITS.upstreamReplyBytes,
    } as const;
    const child = execFile(process.execPath, [PROGRAM, ...args], options, (error, output) => {
      if (error || !output) return refuse('it needs more time, memory or room than is allowed.');
      const { result, fault } = JSON.parse(output) as { result?: Args; fault: string };
      return result ? resolve(result) : refuse(fault);
    });
    child.stdin!.on('error', () => {}).end(bytes);
  });
}

/** Parses in a separate process, two at a time, so that no document can stall or crash the gateway. */
export function extract(args: string[], bytes: Buffer, deadline: number): Promise<Args> {
  const turn = lanes.shift()!.then(() => run(args, bytes, deadline));
  lanes.push(turn.catch(() => {}));
  return before(deadline, turn, 'the text of the document');
}
