import { inspect } from 'node:util';
import { describe, expect, test } from '@jest/globals';
import { afterTest, newLog, open, readToEnd, record, type Kind } from '../../testing/logs.ts';
import { startRelay } from '../../testing/relay.ts';
import { openEventStore } from './index.ts';

async function behindRelay(kind: Kind) {
  const direct = await newLog(kind);
  const relay = await startRelay(direct);
  afterTest(relay.stop);
  const url = new URL(relay.url);
  if (!url.password) Object.assign(url, { username: 'admin', password: 'hunter2' });
  return { relay, direct, url, store: await open(url.href) };
}

describe.each(['postgres', 'esdb'] as const)('the %s store on a failing network', (kind) => {
  test('settles a lost reply by the ids of the records', async () => {
    const { relay, store } = await behindRelay(kind);
    const written = [record('a', 0), record('a', 1)];
    await store.append([written[0]]);
    relay.loseReplyTo(written[1].id);
    expect(await store.append([written[1]])).toBe('appended');
    const loser = record('a', 1);
    relay.loseReplyTo(loser.id);
    expect(await store.append([loser])).toBe('conflict');
    expect(relay.lostReplies()).toBe(2);
    expect((await readToEnd(store)).items).toEqual(written);
  });

  test('closes while the server is silent', async () => {
    const { relay, store } = await behindRelay(kind);
    await store.append([record('a', 0)]);
    const follower = store.changed((await readToEnd(store)).position, new AbortController().signal);
    relay.set('silent');
    await Promise.all([store.close(), follower]);
    await expect(store.append([record('a', 1)])).rejects.toThrow('closed');
  });

  test.each(['refusing', 'silent'] as const)('fails while the server is %s, then recovers', async (mode) => {
    const { relay, direct, url, store } = await behindRelay(kind);
    await store.append([record('a', 0)]);
    const { position } = await readToEnd(store);
    const follower = store.changed(position, new AbortController().signal);

    relay.set(mode);
    const calls = [
      ...Array.from({ length: 300 }, (_, index) => store.append([record(`s${index}`, 0)])),
      store.read('a', 0, 1),
      store.readAll(position, { limit: 1 }),
      openEventStore(url.href),
    ];
    for (const error of await Promise.all(calls.map((call) => call.catch((error) => error)))) {
      expect(error).toMatchObject({ name: 'Problem', code: 'unavailable' });
      expect(inspect(error)).not.toContain(url.password);
    }
    await follower;

    relay.set('open');
    const next = record('a', 1);
    // Connections made during the outage may each fail once more.
    while (!(await store.append([next]).catch(() => undefined)));
    const end = await readToEnd(store, {}, position);
    expect(end.items).toEqual([next]);
    const woken = store.changed(end.position, new AbortController().signal);
    await (await open(direct)).append([record('a', 2)]);
    await woken;
    expect(await store.read('a', 2, 1)).toHaveLength(1);
  });
});
