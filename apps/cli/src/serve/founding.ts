import { existsSync } from 'node:fs';
import { hashFiles, readFolder } from '@charter/charter';
import { Founding } from '@charter/policy';
import { metrics } from '@charter/telemetry';
import type { INestApplication } from '@nestjs/common';
import { ownerToken } from './data-folder.ts';

export interface Founded {
  /** Whether this start applied the folder. */
  first: boolean;
  /** Whether the folder differs from the charter in force. Undefined if there is no folder to compare. */
  drifted?: boolean;
}

async function differs(dir: string, hash: string | undefined): Promise<boolean | undefined> {
  if (!existsSync(dir)) return undefined;
  // A folder that can no longer be read has changed too, and must not keep the server from starting.
  return readFolder(dir).then(
    ({ files }) => hashFiles(files) !== hash,
    () => true,
  );
}

/** Applies the folder if the log has no charter yet. After that, the folder is only compared. */
export async function found(app: INestApplication, dir: string, data: string): Promise<Founded> {
  const founding = app.get(Founding);
  const { founded, hash } = await founding.found(async () => ({
    ...(await readFolder(dir)),
    token: ownerToken(data, process.env),
  }));
  metrics.gauge('charter.drift', '1 while the charter folder differs from the charter in force', async () => {
    const drifted = await differs(dir, await founding.currentHash());
    return drifted === undefined ? undefined : Number(drifted);
  });
  return { first: founded, drifted: !founded && (await differs(dir, hash)) };
}
