import { randomBytes } from 'node:crypto';
import { logger } from '@charter/telemetry';
import { describe, expect, jest, test } from '@jest/globals';
import Sqlite from 'better-sqlite3';
import * as fc from 'fast-check';
import pg from 'pg';
import { DIALECTS, newDatabase, open, range, until } from '../testing/world.ts';
import { Changes, openReadModels, StoredSnapshots } from './index.ts';
import { TABLES } from './tables.ts';

const TABLE = 'StreamSnapshot';
const row = (id, more) => ({ id, token: 't', revision: 0, hash: null, version: 0, state: '', ...more });

function write(models, fill) {
  const changes = new Changes(models);
  fill(changes);
  return models.commit(changes);
}

async function execute(url, sql) {
  if (url.startsWith('sqlite:')) return new Sqlite(url.slice(7)).exec(sql).close();
  const client = new pg.Client(url);
  await client.connect();
  return (await client.query(sql).finally(() => client.end())).rows;
}

describe.each(DIALECTS)('on %s', (dialect) => {
  const fresh = async () => open(await newDatabase(dialect));

  test('every table gives back what was put, through plain SQL and through Prisma', async () => {
    const models = await fresh();
    const samples = { String: `NULL "{a,b}" \\ ' 😀`, Int: 2 ** 40, Float: 1798912345678.25, Boolean: true };
    const sample = ({ name, type }) => [name, samples[type] ?? [0, 92, 255]];
    const plain = (found) =>
      Object.fromEntries(Object.entries(found).map(([k, v]) => [k, ArrayBuffer.isView(v) ? [...v] : v]));
    for (const [table, columns] of Object.entries(TABLES)) {
      const wanted = Object.fromEntries(columns.map(sample));
      const given = Object.entries(wanted).map(([k, v]) => [k, Array.isArray(v) ? new Uint8Array(v) : v]);
      await write(models, (changes) => changes.put(table, Object.fromEntries(given)));
      const queries = models.prisma[table[0].toLowerCase() + table.slice(1)];
      expect(plain(await models.get(table, wanted.id))).toEqual(wanted);
      expect((await queries.findMany()).map(plain)).toEqual([wanted]);
    }
  });

  test('coalesced writes equal the same writes made one by one', async () => {
    const models = await fresh();
    const operation = fc.record({
      kind: fc.constantFrom('put', 'patch', 'remove', 'add', 'commit'),
      id: fc.constantFrom('a', 'b'),
      n: fc.integer({ min: -3, max: 3 }),
      fields: fc.record(
        { revision: fc.nat(9), version: fc.nat(9), hash: fc.constantFrom(null, 'x') },
        { requiredKeys: [] },
      ),
    });
    const property = fc.asyncProperty(
      fc.array(operation, { maxLength: 30, size: 'max' }),
      async (operations) => {
        const expected = {};
        let changes = new Changes(models);
        changes.clear(TABLE);
        for (const { kind, id, n, fields } of operations) {
          if (kind === 'put') {
            changes.put(TABLE, (expected[id] = row(id, fields)));
          } else if (kind === 'patch') {
            changes.patch(TABLE, id, fields);
            if (expected[id]) Object.assign(expected[id], fields);
          } else if (kind === 'remove') {
            changes.remove(TABLE, id);
            delete expected[id];
          } else if (kind === 'add') {
            changes.add(TABLE, row(id, fields), { revision: n });
            (expected[id] ??= row(id, fields)).revision += n;
          } else {
            await models.commit(changes);
            changes = new Changes(models);
          }
          expect(await changes.get(TABLE, id)).toEqual(expected[id]);
        }
        await models.commit(changes);
        for (const id of ['a', 'b']) expect(await models.get(TABLE, id)).toEqual(expected[id]);
      },
    );
    await fc.assert(property, { seed: 1, numRuns: 120 });
  });

  test('a batch that fails writes nothing', async () => {
    const models = await fresh();
    const failing = write(models, (changes) => {
      changes.put('StreamArchive', { id: 'a', value: '' });
      changes.put(TABLE, row('b', { state: undefined }));
    });
    await expect(failing).rejects.toMatchObject({ message: expect.stringMatching(/not.null/i) });
    expect(await models.get('StreamArchive', 'a')).toBeUndefined();
  });

  test('strings sort by their bytes and match with their case', async () => {
    const models = await fresh();
    const ids = ['B', '_', 'a', 'a b', 'ab', 'é', '😀'];
    await write(models, (changes) => ids.toReversed().forEach((id) => changes.put(TABLE, row(id))));
    const sorted = await models.prisma.streamSnapshot.findMany({ orderBy: { id: 'asc' } });
    expect(sorted.map(({ id }) => id)).toEqual(ids);
    expect(await models.prisma.streamSnapshot.count({ where: { id: { startsWith: 'b' } } })).toBe(0);
  });

  test('NUL and lone surrogates are stored, and can be asked for', async () => {
    const models = await fresh();
    const odd = 'a\0b\ud800';
    await write(models, (changes) => changes.put(TABLE, row(odd)));
    await write(models, (changes) => changes.patch(TABLE, odd, { state: odd }));
    expect((await models.get(TABLE, odd)).state).toBe('a\ufffdb\ufffd');
    expect(await models.prisma.streamSnapshot.count({ where: { state: { in: [odd] } } })).toBe(1);
  });

  test('the longest strings fit every index, stay distinct, and are reported', async () => {
    const models = await fresh();
    const warn = jest.spyOn(logger, 'warn');
    const noise = () => randomBytes(4000).toString('base64');
    const start = noise();
    for (const [table, columns] of Object.entries(TABLES)) {
      const value = {
        String: noise,
        Int: () => 1,
        Float: () => 1,
        Boolean: () => true,
        Bytes: () => randomBytes(1),
      };
      const filled = Object.fromEntries(columns.map(({ name, type }) => [name, value[type]()]));
      await write(models, (changes) =>
        [1, 2].forEach((n) => changes.put(table, { ...filled, id: start + n })),
      );
      expect((await models.get(table, start + 1)).id).not.toBe((await models.get(table, start + 2)).id);
    }
    expect(warn).toHaveBeenCalledWith(
      expect.objectContaining({ table: TABLE, column: 'id' }),
      expect.any(String),
    );
  });

  test('several can open a new database at once', async () => {
    const url = await newDatabase(dialect);
    const all = await Promise.all(range(4).map(() => open(url)));
    await write(all[0], (changes) => changes.put(TABLE, row('a')));
    expect(await all[3].get(TABLE, 'a')).toEqual(row('a'));
  });

  test('a database migrated by another build is refused with advice', async () => {
    const url = await newDatabase(dialect);
    await open(url);
    await execute(url, `UPDATE charter_migrations SET checksum = 'other'`);
    await expect(openReadModels(url)).rejects.toThrow(/rebuilt from the log/);
  });

  test('a snapshot never goes back, and the archive keeps what every save added', async () => {
    const snapshots = new StoredSnapshots(await fresh());
    const at = (revision, version = 1) => ({ head: { revision, hash: 'h' }, version, state: `s${revision}` });
    expect(await snapshots.revision('s')).toBe(-1);
    await Promise.all(range(5).map((n) => snapshots.save('s', at(n), new Map([[`k\0${n}`, n]]))));
    await snapshots.save(
      's',
      at(2),
      new Map(Object.entries({ 'k\u00004': 'old', late: { text: '\0\ud800' } })),
    );
    expect(await snapshots.load('s')).toEqual(at(4));
    expect(await Promise.all(range(5).map((n) => snapshots.lookUp('s', `k\0${n}`)))).toEqual(range(5));
    expect(await snapshots.lookUp('s', 'late')).toEqual({ text: '\0\ud800' });
    expect(await snapshots.lookUp('other', 'late')).toBeUndefined();
    await snapshots.save('s', at(1, 2), new Map());
    expect(await snapshots.revision('s')).toBe(1);
  });
});

test("no column on PostgreSQL takes the database's own collation", async () => {
  const url = await newDatabase('postgres');
  await open(url);
  const sql = `SELECT DISTINCT collation_name FROM information_schema.columns
    WHERE table_schema = 'public' AND data_type = 'text' AND table_name <> 'charter_migrations'`;
  expect(await execute(url, sql)).toEqual([{ collation_name: 'C' }]);
});

test('PostgreSQL connections that are cut come back', async () => {
  const url = await newDatabase('postgres');
  const models = await open(url);
  await models.prisma.checkpoint.count();
  await execute(
    url,
    `SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity
      WHERE datname = current_database() AND pid <> pg_backend_pid()`,
  );
  await until(() => write(models, (changes) => changes.put(TABLE, row('a'))).catch(() => false));
  expect(await models.prisma.streamSnapshot.count()).toBe(1);
});

test('an unknown kind of URL is refused without being repeated', async () => {
  await expect(openReadModels('mysql://user:hunter2@db')).rejects.toThrow(/^The URL .* postgres:\/\/\.$/);
});
