import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { EMPTY, encode, Journal } from '@charter/event-log';
import { openEventStore } from '@charter/event-log/stores';
import { logger } from '@charter/telemetry';
import { afterEach, jest } from '@jest/globals';
import { createTestDatabase } from '../../../infra/local/postgres.mjs';
import { openReadModels } from '../src/index.ts';

export const DIALECTS = ['sqlite', 'postgres'];

logger.level = 'silent';

const undo = [];
export const later = (step) => undo.push(step);
afterEach(async () => {
  jest.restoreAllMocks();
  while (undo.length > 0) await undo.pop()();
});

function folder() {
  const dir = mkdtempSync(join(tmpdir(), 'charter-models-'));
  later(() => rmSync(dir, { recursive: true }));
  return dir;
}

export async function newDatabase(dialect) {
  if (dialect === 'sqlite') return `sqlite:${join(folder(), 'new folder', 'models.db')}`;
  const { url, drop } = await createTestDatabase();
  later(drop);
  return url;
}

export async function open(url) {
  const models = await openReadModels(url);
  later(() => models.close());
  return models;
}

/** A real log, whose events carry only a number. */
export async function newLog() {
  const store = await openEventStore(`sqlite:${join(folder(), 'log.db')}`);
  later(() => store.close());
  let head = EMPTY;
  const append = (numbers, type = 'pause.set') => {
    const records = numbers.map((n) => {
      const { record } = encode({ type, by: { workspace: 'w' }, facts: { n } }, head, { stream: 's', at: 0 });
      head = record;
      return record;
    });
    return store.append(records);
  };
  return { journal: new Journal(store, undefined), append };
}

export const range = (length) => Array.from({ length }, (_, index) => index);

export async function until(condition) {
  while (!(await condition())) await sleep(5);
}
