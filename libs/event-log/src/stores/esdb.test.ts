import { randomBytes } from 'node:crypto';
import {
  EventStoreDBClient,
  jsonEvent,
  MaxAppendSizeExceededError,
  streamNameFilter,
  WrongExpectedVersionError,
} from '@eventstore/db-client';
import { describe, expect, jest, test } from '@jest/globals';
import { startEsdbServer } from '../../testing/esdb-server.ts';
import { afterTest, digests, open, readToEnd, record } from '../../testing/logs.ts';
import { closeClient } from './esdb-client.ts';

async function start() {
  const server = await startEsdbServer();
  const client = EventStoreDBClient.connectionString(server.url);
  afterTest(server.stop);
  afterTest(() => client.dispose().then(() => closeClient(client)));
  return { server, client };
}

const event = (data = {}) => jsonEvent({ type: 'noted', data });

test("ignores system events, other applications' streams and other logs", async () => {
  const { server, client } = await start();
  const [store, other] = [await open(server.url), await open(`${server.url}&log=other`)];
  const written = [record('a', 0), record('a', 1)];
  for (const each of written) {
    await client.appendToStream('a', event());
    await other.append([record('a', each.revision)]);
    await store.append([each]);
  }
  expect((await readToEnd(store, { limit: 2 })).items).toEqual(written);
});

test('a lost reply in the middle of a large append writes it once', async () => {
  const { server } = await start();
  const store = await open(server.url);
  const written = [record('a', 0), record('a', 1, { content: randomBytes(2_000_000) })];
  await store.append([written[0]]);
  server.loseNextReply();
  expect(await store.append([written[1]])).toBe('appended');
  server.dropConnections();
  expect(digests((await readToEnd(store)).items)).toEqual(digests(written));
});

test('finds the leader by gossip', async () => {
  const { server } = await start();
  const store = await open(server.url.replace('esdb:', 'esdb+discover:'));
  expect(await store.append([record('a', 0)])).toBe('appended');
});

test("the client's warning about an unknown option does not print the password", async () => {
  const { server } = await start();
  const warn = jest.spyOn(console, 'warn').mockImplementation(() => {});
  afterTest(() => warn.mockRestore());
  await open(`${server.url.replace('//', '//admin:hunter2@')}&colour=red`);
  expect(String(warn.mock.calls)).toContain('colour');
  expect(String(warn.mock.calls)).not.toContain('hunter2');
});

describe('the stand-in server, through the unmodified client', () => {
  const ways = { BatchAppend: {}, Append: { credentials: { username: 'admin', password: 'secret' } } };

  test.each(Object.entries(ways))(
    '%s follows the idempotency rules and the size limit',
    async (_, options) => {
      const { client } = await start();
      const append = (events, expectedRevision) =>
        client.appendToStream('a', events, { ...options, expectedRevision }).then(
          (result) => result.nextExpectedRevision,
          (error) => error.constructor,
        );
      const [a, b, c] = [event(), event(), event()];
      expect(await append([a], 'stream_exists')).toBe(WrongExpectedVersionError);
      expect(await append([a, b], 'no_stream')).toBe(1n);
      expect(await append([c], 5n)).toBe(WrongExpectedVersionError);
      expect(await append([a], 'no_stream')).toBe(0n);
      expect(await append([b, c], 0n)).toBe(WrongExpectedVersionError);
      expect(await append([a, b], 'any')).toBe(1n);
      expect(await append([a, c], 'any')).toBe(WrongExpectedVersionError);
      expect(await append([c, a], 'any')).toBe(3n);
      expect(await append([a], 3n)).toBe(4n);
      expect(await append([event({ text: 'x'.repeat(1024 * 1024) })], 4n)).toBe(MaxAppendSizeExceededError);
    },
  );

  test('a checkpoint arrives ahead of events that have not been handled', async () => {
    const { client } = await start();
    const { position } = await client.appendToStream('a', [event(), event()]);
    const reached = Promise.withResolvers<bigint>();
    const filter = streamNameFilter({
      prefixes: ['a'],
      checkpointReached: (_, { commit }) => reached.resolve(commit),
    });
    const subscription = client.subscribeToAll({ filter });
    expect(await reached.promise).toBeGreaterThan(position.commit);
    expect(subscription.readableLength).toBe(2);
    await subscription.unsubscribe();
  });
});
