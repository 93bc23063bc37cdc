import { once } from 'node:events';
import { accessSync, constants } from 'node:fs';
import { connect } from 'node:net';
import { delimiter, dirname, resolve } from 'node:path';
import { within } from '@charter/hosting';
import { causeOf, type Finding, type Findings } from './finding.ts';

export const PATIENCE_MS = 5_000;

/** Why the work failed, or nothing if it did not. */
export async function failureOf(work: () => Promise<unknown>): Promise<string | undefined> {
  try {
    const finished = await within(
      PATIENCE_MS,
      work().then(() => true),
    );
    return finished ? undefined : 'It did not answer in time.';
  } catch (error) {
    return causeOf(error);
  }
}

/** Opens a connection and sends nothing, so that no action bypasses the charter. */
export async function reach(say: Findings, name: string, address: string): Promise<Finding> {
  const { hostname, port, protocol, host } = new URL(address);
  const socket = connect(
    Number(port || (protocol === 'https:' ? 443 : 80)),
    hostname.replace(/^\[|\]$/g, ''),
  );
  const failure = await failureOf(() => once(socket, 'connect'));
  socket.destroy();
  return failure
    ? say.fault(
        `${name}: ${host} cannot be reached from here. ${failure}`,
        'Start that service, or correct its `url` in charter.yaml and run `charter apply`.',
      )
    : say.ok(`${name}: ${host} accepts connections. Nothing was sent.`);
}

/** Whether the gateway would find this program, which it also looks for beside Node. */
export function isInstalled(program: string): boolean {
  if (program === 'charter') return true;
  const searched = [...(process.env.PATH ?? '').split(delimiter), dirname(process.execPath)];
  return (program.includes('/') ? ['.'] : searched).some((folder) => {
    try {
      accessSync(resolve(folder, program), constants.X_OK);
      return true;
    } catch {
      return false;
    }
  });
}
