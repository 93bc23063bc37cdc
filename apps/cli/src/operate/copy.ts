import { Problem } from '@charter/contracts';
import type { Intake } from '@charter/event-log';
import { copyLog, openEventStore } from '@charter/event-log/stores';
import { noteReactions, openReadModels, placeBookmarks } from '@charter/read-models';
import { adoptKeys, openVault, readKeys } from '@charter/vault';
import { lockDataFolder } from '../serve/data-folder.ts';
import { print } from '../terminal/output.ts';
import { showingProgress } from '../terminal/progress.ts';
import { held, locateExisting, withCleanUp, type Installation, type Where } from './installation.ts';

export interface CopyOptions extends Where {
  to: string;
  database?: string;
  keys?: string;
}

const POSTGRES = /^postgres(ql)?:\/\//;

/** Where the vault belongs after the copy. A cluster keeps its own unless told otherwise. */
function vaultUrlFor(source: Installation, { to, database }: CopyOptions): string {
  if (/^sqlite:/i.test(to.trim()))
    throw new Problem(
      'invalid',
      'Copy to postgres:// or esdb://. To move to a data folder, use backup and restore.',
    );
  const url = database ?? (source.data ? to : source.vaultUrl);
  if (POSTGRES.test(url)) return url;
  throw new Problem(
    'invalid',
    "The content keys and secrets go in PostgreSQL. Give the cluster's CHARTER_DATABASE_URL with --database.",
  );
}

export function copy(options: CopyOptions): Promise<void> {
  const source = locateExisting(options);
  const vaultUrl = vaultUrlFor(source, options);
  return withCleanUp(async (cleanUp) => {
    if (source.data) cleanUp.defer(await lockDataFolder(source.data));
    const from = await held(cleanUp, openEventStore(source.logUrl));
    const to = await held(cleanUp, openEventStore(options.to));
    const vault = await held(cleanUp, openVault(source.vaultUrl));
    const newVault = vaultUrl === source.vaultUrl ? undefined : await held(cleanUp, openVault(vaultUrl));
    const models = await held(cleanUp, openReadModels(source.readModelsUrl));
    const newModels = newVault ? await held(cleanUp, openReadModels(vaultUrl)) : models;
    const alongside = async (whole?: Intake): Promise<void> => {
      const bookmarks = await noteReactions(models, from);
      if (options.keys) adoptKeys(options.keys, readKeys(source.keysDir));
      await newVault?.load(vault.dump());
      if (whole) await placeBookmarks(newModels, to.identity, whole, await bookmarks());
    };
    const { records } = await showingProgress('Copying', (report) =>
      copyLog(from, to, (copied) => report(copied.records, 'events'), alongside),
    );
    print(`Copied ${records} events${newVault ? ', with their content keys and the secrets' : ''}.`);
    print('The source is sealed. Start the services with CHARTER_LOG_URL set to the copy.');
    print(`They need the keys in ${options.keys ?? source.keysDir}.`);
  });
}
