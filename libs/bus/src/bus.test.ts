import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { LIMITS, message, Problem } from '@charter/contracts';
import { currentTraceparent, logger, withTraceparent } from '@charter/telemetry';
import { afterAll, afterEach, beforeAll, describe, expect, test } from '@jest/globals';
import { Logger } from '@nestjs/common';
import { startNats } from '../../../infra/local/nats.mjs';
import { LocalBus } from './index.ts';
import { NatsBus } from './nats/index.ts';

logger.level = 'silent';
Logger.overrideLogger(false);

const echo = message<unknown, unknown>('policy', 'echo with.odd *name>');
const routed = message<string, string>('policy', 'routed', { route: (key) => key });
const hasty = message<null, null>('policy', 'hasty', { timeout: () => 50 });
const patient = message<unknown, unknown>('policy', 'patient', { timeout: () => 600_000 });
const dir = mkdtempSync(join(tmpdir(), 'charter-bus-'));
const opened: NatsBus[] = [];
let nats;

beforeAll(async () => void (nats = await startNats({ dir })));
afterEach(async () => void (await Promise.all(opened.splice(0).map((bus) => bus.close()))));
afterAll(async () => (await nats.stop(), rmSync(dir, { recursive: true })));

async function connect(service, register = (_bus: NatsBus) => {}) {
  const bus = await NatsBus.connect(nats.urlFor(service), service);
  opened.push(bus);
  register(bus);
  await bus.listen();
  return bus;
}

const serving = (kind, handler) => connect('policy', (bus) => bus.handle(kind, handler));

async function until(condition) {
  while (!(await Promise.try(condition).catch(() => false))) await new Promise((go) => setTimeout(go, 20));
}

/** A handler that says when it has begun, and answers when told to. */
function gate() {
  const [begun, released] = [Promise.withResolvers<void>(), Promise.withResolvers<string>()];
  return {
    begun: begun.promise,
    release: released.resolve,
    handler: () => (begun.resolve(), released.promise),
  };
}

describe.each([
  ['in process', async (kind, handler) => ((bus) => (bus.handle(kind, handler), bus))(new LocalBus())],
  ['over NATS', async (kind, handler) => (await serving(kind, handler), connect('gateway'))],
])('the bus, %s', (_, busWith) => {
  test('gives each of many calls its own reply', async () => {
    const bus = await busWith(echo, (request) => request);
    const requests = [null, undefined, false, '', { code: 'invalid', é: ['\n'] }, ...Array(2_000).keys()];
    expect(await Promise.all(requests.map((request) => bus.call(echo, request)))).toEqual(requests);
  });

  test('carries a Problem intact, and hides the text of any other error', async () => {
    const bus = await busWith(echo, (expected) => {
      throw expected ? new Problem('conflict', 'Already settled.') : new Error('password hunter2');
    });
    const [problem, other] = await Promise.all(
      [true, false].map((each) => bus.call(echo, each).catch((e) => e)),
    );
    expect(problem).toBeInstanceOf(Problem);
    expect(problem).toMatchObject({ code: 'conflict', message: 'Already settled.' });
    expect(other.code).toBe('internal');
    expect(other.stack).not.toContain('hunter2');
  });

  test('a message that nobody handles is unavailable', async () => {
    const bus = await busWith(echo, () => null);
    await expect(bus.call(routed, 'a')).rejects.toMatchObject({ code: 'unavailable' });
  });

  test('a slow call does not hold up one made in the same turn', async () => {
    const { handler, release } = gate();
    const bus = await busWith(echo, (slow) => (slow ? handler() : 'quick'));
    const slow = bus.call(echo, true);
    expect(await bus.call(echo, false)).toBe('quick');
    release('slow');
    expect(await slow).toBe('slow');
  });

  test('each call keeps its own trace', async () => {
    const bus = await busWith(echo, () => currentTraceparent());
    const traces = ['a', undefined, 'b'].map(
      (digit) => digit && `00-${digit.repeat(32)}-${'1'.repeat(16)}-01`,
    );
    const seen = traces.map((trace) => withTraceparent(trace, () => bus.call(echo, null)));
    expect(await Promise.all(seen)).toEqual(traces);
  });

  test('carries the largest charter both ways', async () => {
    const bus = await busWith(patient, (request) => request);
    expect((await bus.call(patient, 'x'.repeat(LIMITS.charterBytes))).length).toBe(LIMITS.charterBytes);
  });
});

describe('NATS', () => {
  const unavailable = (why) => ({ code: 'unavailable', message: expect.stringContaining(why) });

  test('a service that is not running is refused without waiting, and used once it starts', async () => {
    const bus = await connect('gateway');
    await expect(bus.call(patient, 1)).rejects.toMatchObject(unavailable('not running'));
    await serving(patient, (request) => request);
    expect(await bus.call(patient, 1)).toBe(1);
  });

  test('a silent handler times out', async () => {
    await serving(hasty, gate().handler);
    await expect((await connect('gateway')).call(hasty, null)).rejects.toMatchObject(unavailable('in time'));
  });

  test('while NATS is down calls fail, none is kept for later, and the bus recovers', async () => {
    const seen = [];
    const { handler, begun } = gate();
    await serving(patient, (request) => (seen.push(request), request === 'before' ? handler() : request));
    const bus = await connect('gateway');
    const inFlight = bus.call(patient, 'before').catch((error) => error);
    await begun;
    await nats.kill();
    expect(await inFlight).toMatchObject(unavailable('cut off'));
    await expect(bus.call(patient, 'during')).rejects.toMatchObject(unavailable('NATS is down'));
    await nats.start();
    await until(() => bus.call(patient, 'after'));
    expect(seen).toEqual(['before', 'after']);
  });

  test('a key prefers one replica from every caller, and moves when that one leaves', async () => {
    const replicas = { a: await serving(routed, () => 'a'), b: await serving(routed, () => 'b') };
    const callers = [await connect('gateway'), await connect('gateway')];
    const keys = Array.from({ length: 40 }, (_, index) => `key${index}`);
    const ask = (bus) => Promise.all(keys.map((key) => bus.call(routed, key))).then((all) => all.join(''));
    let spread;
    await until(async () => {
      spread = await ask(callers[0]);
      return /ab|ba/.test(spread) && spread === (await ask(callers[1]));
    });
    expect([await ask(callers[0]), await ask(callers[1])]).toEqual([spread, spread]);
    await replicas.a.drain();
    expect(await ask(callers[0])).toBe('b'.repeat(keys.length));
  });

  test('draining finishes the call in flight and takes no other', async () => {
    const { handler, begun, release } = gate();
    const policy = await serving(echo, (slow) => (slow ? handler() : 'quick'));
    const bus = await connect('gateway');
    const inFlight = bus.call(echo, true);
    await begun;
    const closed = policy.drain().then(() => policy.close());
    await until(() => bus.call(echo, false).then(() => false, Boolean));
    release('finished');
    expect(await inFlight).toBe('finished');
    await closed;
  });

  test('a replica that closes tells its callers not to wait', async () => {
    const { handler, begun } = gate();
    const policy = await serving(patient, handler);
    const inFlight = (await connect('gateway')).call(patient, null).catch((error) => error);
    await begun;
    await policy.close();
    expect(await inFlight).toMatchObject(unavailable('not running'));
  });

  test('calls in flight are bounded for each kind of message', async () => {
    const { handler, release } = gate();
    await connect('policy', (bus) => (bus.handle(patient, handler), bus.handle(echo, () => 'other')));
    const bus = await connect('gateway');
    const calls = Array.from({ length: LIMITS.callsInFlight }, () => bus.call(patient, null));
    await expect(bus.call(patient, null)).rejects.toMatchObject({ code: 'too-many' });
    expect(await bus.call(echo, null)).toBe('other');
    release('done');
    await Promise.all(calls);
    expect(await bus.call(patient, null)).toBe('done');
  });

  test('a reply that cannot be carried fails alone', async () => {
    const replies = { huge: 'x'.repeat(65 * 2 ** 20), odd: 1n, fine: 'fine' };
    await serving(patient, (name) => replies[name]);
    const bus = await connect('gateway');
    const ask = (name) => bus.call(patient, name).catch((error) => error.code);
    expect(await Promise.all(Object.keys(replies).map(ask))).toEqual(['too-large', 'internal', 'fine']);
  });
});
