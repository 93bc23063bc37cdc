import { randomUUID } from 'node:crypto';
import { createWriteStream, existsSync, renameSync, rmSync } from 'node:fs';
import { dirname } from 'node:path';
import { Problem } from '@charter/contracts';
import { decode, START, type EventStore } from '@charter/event-log';
import { openEventStore } from '@charter/event-log/stores';
import { noteReactions, openReadModels, type ReadModels } from '@charter/read-models';
import { openVault, readKeys, type Vault } from '@charter/vault';
import { note } from '../terminal/output.ts';
import { showingProgress, type Report } from '../terminal/progress.ts';
import { FORMAT, writeLines, type Line } from './backup-file.ts';
import { held, locateExisting, withCleanUp, type Where } from './installation.ts';

const PAGE = 2_000;

/** Each part is read after the one that depends on it, so a running system gives a consistent backup. */
async function* linesOf(
  store: EventStore,
  models: ReadModels,
  vault: Vault,
  keysDir: string,
  report: Report,
): AsyncGenerator<Line> {
  yield { format: FORMAT, id: randomUUID(), at: new Date().toISOString() };
  const bookmarks = await noteReactions(models, store);
  for (let position = START, more = true, events = 0; more;) {
    const page = await store.readAll(position, { limit: PAGE, content: true });
    for (const record of page.items) {
      // What could not be restored is better found now.
      decode(record);
      yield { record: { ...record, content: record.content?.toString('base64') } };
    }
    ({ position, more } = page);
    report((events += page.items.length), 'events');
  }
  yield { bookmarks: await bookmarks() };
  for await (const row of vault.dump()) yield { row };
  yield { keys: readKeys(keysDir) };
}

function checkDestination(file: string): void {
  if (file === '-') {
    if (process.stdout.isTTY) throw new Problem('invalid', 'Redirect the backup to a file, or name one.');
  } else if (existsSync(file)) throw new Problem('conflict', `${file} exists. Name a new file.`);
  else if (!existsSync(dirname(file))) throw new Problem('invalid', `There is no folder ${dirname(file)}.`);
}

export async function backUp(file: string, where: Where): Promise<void> {
  const { logUrl, readModelsUrl, vaultUrl, keysDir } = locateExisting(where);
  checkDestination(file);
  const write = async (cleanUp: AsyncDisposableStack, report: Report): Promise<void> => {
    const store = await held(cleanUp, openEventStore(logUrl));
    const vault = await held(cleanUp, openVault(vaultUrl));
    if ((await store.readAll(START, { limit: PAGE })).items.length === 0)
      throw new Problem(
        'not-found',
        'The event log is empty, so there is nothing to back up. Check its URL.',
      );
    await vault.requireKeys(keysDir);
    const lines = linesOf(store, await held(cleanUp, openReadModels(readModelsUrl)), vault, keysDir, report);
    if (file === '-') return writeLines(lines, process.stdout);

    const draft = `${file}.${randomUUID()}`;
    cleanUp.defer(() => rmSync(draft, { force: true }));
    await writeLines(lines, createWriteStream(draft, { mode: 0o600, flush: true }));
    renameSync(draft, file);
  };
  await showingProgress('Backing up', (report) => withCleanUp((cleanUp) => write(cleanUp, report)));
  note('The backup holds the log, the secrets and the keys to both. Keep it as you keep those keys.');
}
