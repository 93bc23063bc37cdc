import { createWriteStream, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { evolveControl, initialControl, type Control } from '@charter/authority';
import { CONTROL_STREAM, newMemberToken, Problem } from '@charter/contracts';
import { decode, decodeNext, EMPTY, encode } from '@charter/event-log';
import type { ContentKeys, Head, Intake, StoredRecord } from '@charter/event-log';
import { openEventStore } from '@charter/event-log/stores';
import { decideRestore } from '@charter/policy';
import { openReadModels, placeBookmarks, type Bookmark } from '@charter/read-models';
import { adoptKeys, openVault, type DumpedRow, type KeyTexts } from '@charter/vault';
import { lockDataFolder } from '../serve/data-folder.ts';
import { note, print } from '../terminal/output.ts';
import { showingProgress } from '../terminal/progress.ts';
import { FORMAT, readLines, unusable } from './backup-file.ts';
import { handOver, held, locate, withCleanUp, type Where } from './installation.ts';

const BATCH_RECORDS = 2_000;
const BATCH_BYTES = 8 * 1024 * 1024;

interface Survey {
  id: string;
  at: string;
  keys: KeyTexts;
  bookmarks: Bookmark[];
  control: Control;
  /** Of the control stream. */
  head: Head;
}

/** Reads the whole backup, so that a damaged one is refused before anything is written. */
async function survey(file: string): Promise<Survey> {
  let header: Pick<Survey, 'id' | 'at'> | undefined;
  let keys: KeyTexts | undefined;
  let bookmarks: Bookmark[] = [];
  let control = initialControl();
  let head = EMPTY;
  for await (const line of readLines(file)) {
    if (!header) {
      if (!(line instanceof Object && 'format' in line && line.format === FORMAT))
        throw unusable(`it does not begin as ${FORMAT}`);
      header = line;
    } else if ('keys' in line) keys = line.keys;
    else if ('bookmarks' in line) bookmarks = line.bookmarks;
    else if ('record' in line) {
      const record = { ...line.record, content: undefined };
      if (record.stream !== CONTROL_STREAM) decode(record);
      else [control, head] = [evolveControl(control, decodeNext(record, head)), record];
    }
  }
  if (!header || !keys || control.versions.length === 0) throw unusable('it ends too soon');
  return { ...header, keys, bookmarks, control, head };
}

/** A backup is read more than once, so one that is piped in is kept in a private folder meanwhile. */
async function onDisk(file: string, cleanUp: AsyncDisposableStack): Promise<string> {
  if (file !== '-') return file;
  const dir = mkdtempSync(join(tmpdir(), 'charter-restore-'));
  cleanUp.defer(() => rmSync(dir, { recursive: true }));
  await pipeline(process.stdin, createWriteStream(join(dir, 'backup')));
  return join(dir, 'backup');
}

async function* rowsOf(file: string): AsyncGenerator<DumpedRow> {
  for await (const line of readLines(file)) if ('row' in line) yield line.row;
}

async function loadRecords(file: string, intake: Intake): Promise<void> {
  const batch: StoredRecord[] = [];
  let bytes = 0;
  for await (const line of readLines(file)) {
    if (!('record' in line)) continue;
    const { content, data } = line.record;
    batch.push({
      ...line.record,
      content: content === undefined ? undefined : Buffer.from(content, 'base64'),
    });
    bytes += data.length + (content?.length ?? 0);
    if (batch.length < BATCH_RECORDS && bytes < BATCH_BYTES) continue;
    await intake.load(batch.splice(0));
    bytes = 0;
  }
  if (batch.length > 0) await intake.load(batch);
}

async function closingRecords(backup: Survey, keys: ContentKeys, token: string): Promise<StoredRecord[]> {
  const key = { id: CONTROL_STREAM, bytes: await keys.ensure(CONTROL_STREAM) };
  const context = { stream: CONTROL_STREAM, at: Date.now(), trace: undefined, key };
  const records: StoredRecord[] = [];
  for (const draft of decideRestore(backup.control, token))
    records.push(encode(draft, records.at(-1) ?? backup.head, context).record);
  return records;
}

/** The log opens only after its last event says that it was restored, so no service ever sees it without. */
export function restore(given: string, where: Where): Promise<void> {
  const target = locate(where);
  return withCleanUp(async (cleanUp) => {
    const file = await onDisk(given, cleanUp);
    const backup = await showingProgress('Checking the backup', () => survey(file));
    if (target.data) cleanUp.defer(await lockDataFolder(target.data));
    const store = await held(cleanUp, openEventStore(target.logUrl));
    const intake = await store.receive(`backup ${backup.id}`).catch((error: unknown) => {
      if (!(error instanceof Problem && error.code === 'conflict')) throw error;
      throw new Problem('conflict', 'The event log is not empty. Restore to a new data folder or store.');
    });

    adoptKeys(target.keysDir, backup.keys);
    const vault = await held(cleanUp, openVault(target.vaultUrl));
    await vault.load(rowsOf(file));
    const models = await held(cleanUp, openReadModels(target.readModelsUrl));
    await models.clear();
    await showingProgress('Restoring', () => loadRecords(file, intake));
    await placeBookmarks(models, store.identity, intake, backup.bookmarks);
    const token = newMemberToken();
    await intake.load(await closingRecords(backup, vault.contentKeys(target.keysDir), token));
    await intake.finish();

    note(
      `Restored the backup of ${backup.at}. Every workspace is paused; every session and token has ended.`,
    );
    note('Apply the current charter, settle the unknown actions in `charter queue`, then `charter resume`.');
    handOver(target, backup.control.charter.owner, token);
  });
}

export function extractKeys(given: string, dir: string): Promise<void> {
  return withCleanUp(async (cleanUp) => {
    adoptKeys(dir, (await survey(await onDisk(given, cleanUp))).keys);
    print(`The backup's keys are in ${dir}.`);
  });
}
