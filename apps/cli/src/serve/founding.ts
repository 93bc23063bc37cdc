import { existsSync } from 'node:fs';
import { hashFiles, readFolder } from '@charter/charter';
import { Problem } from '@charter/contracts';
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

/** Applies the folder if the log has no charter yet. After that, the folder is only compared. */
export async function found(app: INestApplication, dir: string, data: string): Promise<Founded> {
  const founding = app.get(Founding);
  const current = (): ReturnType<Founding['found']> =>
    founding.found(async () => {
      if (!existsSync(dir))
        throw new Problem(
          'not-found',
          `There is no charter folder at ${dir}. Write one with \`charter init\`, or name one with --dir.`,
        );
      return { ...(await readFolder(dir)), token: ownerToken(data, process.env) };
    });
  const differsFrom = async (hash: string): Promise<boolean | undefined> => {
    if (!existsSync(dir)) return undefined;
    // A folder that can no longer be read has changed too, and must not keep the server from starting.
    return Promise.try(async () => hashFiles((await readFolder(dir)).files) !== hash).catch(() => true);
  };

  const { founded, hash } = await current();
  metrics.gauge('charter.drift', '1 while the charter folder differs from the charter in force', async () => {
    const drifted = await differsFrom((await current()).hash);
    return drifted === undefined ? undefined : Number(drifted);
  });
  return { first: founded, drifted: !founded && (await differsFrom(hash)) };
}
