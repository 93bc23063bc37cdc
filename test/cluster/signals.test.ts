import { readFileSync } from 'node:fs';
import { NatsBus } from '@charter/bus/nats';
import { working } from '@charter/contracts';
import { describe, expect, test } from '@jest/globals';
import { connect, headers } from '@nats-io/transport-node';
import * as fc from 'fast-check';
import { eventually, succeeded } from '../support/system.ts';
import { cloudEvent, HOOK_SECRET } from '../support/webhooks.ts';
import { charterFor, useOperations } from '../system/operations.ts';

describe('in one process', () => {
  const it = useOperations({ topology: 'embedded' });
  const stored = async () =>
    (await it.system.records()).filter(({ type }) => type === 'signal.received').length;

  test('the queue rebuilt from nothing equals the live one, for random histories', async () => {
    const { owner, hooks } = it;
    const session = await owner.spawn('operator');
    const sessions = [session];
    const pick = (items, n) => items[n % items.length];
    const some = async (path, n) => pick(await it.list(path), n)?.id ?? 'none';
    const steps = {
      signal: (n) => hooks.event('ops', pick(['ask', 'act', 'deploy', 'single'], n), { ok: n % 3 === 0 }),
      take: async (n) =>
        sessions.push(await it.take({ id: await some('work?state=open', n) }).catch(() => session)),
      act: (n) => pick(sessions, n).do(pick(['infra:restart', 'infra:deploy'], n >> 2), { service: 'api' }),
      end: (n) => sessions.length > 1 && owner.delete(`/v1/sessions/${pick(sessions.slice(1), n).id}`),
      move: async (n) => sessions.at(-1).post(`/v1/work/${await some('work', n)}/priority`, { priority: n }),
      async propose(n) {
        const work = await it.open('ask');
        const proposer = await it.take(work).catch(() => session);
        sessions.push(proposer);
        await proposer.do('infra:restart', { service: 'api' });
        await proposer.post(`/v1/work/${work.id}/priority`, { priority: n });
      },
      ask: () => session.post('/v1/questions', { text: 'May I?' }),
      bet: () => it.record('bet', 'It holds', { tests: [{ on: 'ops.deploy', holds: 'data.ok' }] }),
      async decide() {
        const id = await it.record('decision', 'Go', { expect: 'Well', review: '1ms' });
        await eventually(async () => (await it.queued(id)).length > 0);
      },
      review: async (n) =>
        owner.post(`/v1/records/${await some('records', n)}/reviews`, {
          result: pick(['escalate', 'reconsider'], n),
        }),
      outcome: async (n) => owner.post('/v1/outcomes', { about: await some('work', n), ok: n % 2 === 0 }),
      reject: async (n) => owner.post(`/v1/queue/${await some('queue', n)}/reject`),
      async approve(n) {
        const item = pick(await it.list('queue'), n);
        // A decision that continued would come due again while the queues are compared.
        if (!item || item.about.startsWith('dec')) return;
        await owner.post(`/v1/queue/${item.id}/approve`);
        if (item.kind === 'approval') await owner.get(`/v1/actions/${item.about}?wait=30`);
      },
    };
    const views = () =>
      Promise.all(['queue', 'work', 'done', 'expected', 'records', 'metrics'].map((v) => it.list(v)));
    const kinds = new Set();
    const step = fc.tuple(
      fc.constantFrom(...Object.keys(steps), 'signal', 'signal', 'take', 'propose'),
      fc.nat(100),
    );
    const property = fc.asyncProperty(fc.array(step, { minLength: 15, maxLength: 25 }), async (history) => {
      for (const [name, n] of history) await steps[name](n);
      // An ended session's approvals and work take one more turn of the log to settle.
      await views();
      const live = await views();
      for (const { kind } of live[0]) kinds.add(kind);
      succeeded(await owner.post('/v1/rebuild'));
      expect(await views()).toEqual(live);
    });
    await fc.assert(property, { seed: 5, numRuns: 8, endOnFailure: true });
    expect([...kinds].sort()).toEqual([
      'approval',
      'assumption-changed',
      'attention',
      'deadline',
      'priority-change',
    ]);
  }, 120_000);

  test("GitHub's 329 examples are taken as JSON and as forms, once, and only with their signature", async () => {
    const examples = JSON.parse(
      readFileSync('node_modules/@octokit/webhooks-examples/api.github.com/index.json', 'utf8'),
    ).flatMap(({ name, examples: payloads }) => payloads.map((payload) => [name, payload]));
    expect(examples).toHaveLength(329);
    const deliver = async (options) => {
      const replies = [];
      const pending = examples.entries();
      const sender = async () => {
        for (const [index, [name, payload]] of pending) {
          const { status, body } = await it.hooks.github(name, payload, {
            id: `${options.form}-${index}`,
            ...options,
          });
          replies.push(`${status} ${body.duplicate}`);
        }
      };
      await Promise.all(Array.from({ length: 8 }, sender));
      return [...new Set(replies)];
    };
    const before = await stored();
    expect([await deliver({ form: false, secret: 'wrong' }), await stored()]).toEqual([
      ['401 undefined'],
      before,
    ]);
    for (const duplicate of [false, true])
      for (const form of [false, true]) expect(await deliver({ form })).toEqual([`200 ${duplicate}`]);
    expect(await stored()).toBe(before + 2 * 329);
  }, 120_000);

  test('a ping and 20 MB are taken whole, and more than the limit is refused', async () => {
    const { id } = succeeded(await it.hooks.github('ping', { zen: 'z'.repeat(20e6) }));
    const { type, data } = (await it.owner.get(`/v1/signals/${id}`)).body;
    expect([type, data.zen.length]).toEqual(['github.ping', 20e6]);
    const refused = await it.hooks.github('ping', { zen: 'z'.repeat(28e6) }).catch(({ cause }) => cause);
    expect([413, 'EPIPE', 'ECONNRESET']).toContain(refused.status ?? refused.code);
  });

  test('CloudEvents come in binary mode and in batches, and a bad batch stores nothing', async () => {
    const authorization = `Bearer ${HOOK_SECRET}`;
    const binary = {
      'ce-specversion': '1.0',
      'ce-id': '1',
      'ce-source': '/a',
      'ce-type': 'ping',
      'ce-subject': 'a%20b',
    };
    const { id } = succeeded(await it.hooks.post('ops', { n: 1 }, { authorization, ...binary }));
    expect((await it.owner.get(`/v1/signals/${id}`)).body).toMatchObject({
      subject: 'ops:a b',
      data: { n: 1 },
    });
    const batch = (events) => it.hooks.post('ops', events, { authorization });
    const good = [cloudEvent('batched'), cloudEvent('batched')];
    expect((await batch([...good, { specversion: '1.0' }])).status).toBe(400);
    expect((await batch(good)).body.items).toMatchObject([{ duplicate: false }, { duplicate: false }]);
    expect((await it.hooks.post('ops', good, { authorization: 'Bearer wrong' })).status).toBe(401);
  });

  test('a schedule and a review date that pass while Charter is down each come once', async () => {
    const due = new Date(Math.ceil(Date.now() / 1000) * 1000 + 3_000);
    const cron = `${due.getUTCSeconds()} ${due.getUTCMinutes()} ${due.getUTCHours()} * * *`;
    const scheduled = charterFor(it, ({ sources, triggers }) => {
      sources.daily = { kind: 'schedule', cron };
      triggers.report = { on: 'daily.tick', task: 'Report for {due}' };
    });
    succeeded(await it.system.apply(scheduled));
    const decision = await it.record('decision', 'Wait', { expect: 'Calm', review: due.toISOString() });
    for (const kill of [true, false]) {
      await it.system.restart({ kill, meanwhile: () => eventually(() => Date.now() > due) });
      await eventually(async () => {
        expect(await it.list('work?subject=schedule:daily')).toMatchObject([
          { task: `Report for ${due.toISOString()}` },
        ]);
        expect(await it.queued(decision)).toMatchObject([{ kind: 'deadline' }]);
      });
    }
  }, 120_000);
});

describe('in a cluster', () => {
  const it = useOperations({ topology: 'cluster', replicas: { 'decision-queue': 2 } });

  test('a CloudEvent over NATS is acknowledged once it is durable, and needs the secret', async () => {
    const { host: servers, password: pass } = new URL(it.system.nats.urlFor('outside'));
    const connection = await connect({ servers, user: 'outside', pass });
    const event = JSON.stringify(cloudEvent('act', {}, { subject: 'nats' }));
    const send = async (secret) => {
      const given = headers();
      given.set('Authorization', `Bearer ${secret}`);
      return (
        await connection.request('charter.signals.ops.ops', event, { headers: given, timeout: 20_000 })
      ).json();
    };
    const replies = [await send('wrong'), await send(HOOK_SECRET), await send(HOOK_SECRET)];
    await connection.close();
    expect(replies).toMatchObject([{ status: 401 }, { duplicate: false }, { duplicate: true }]);
    expect(await it.list('work?subject=ops:nats')).toMatchObject([{ signal: replies[1].id }]);
  });

  test('a trigger announces work for its agent, which stays open for an outside agent while there is no model', async () => {
    const { id } = await it.open('single', { service: 'api', severity: 3 });
    expect((await it.system.records()).filter(({ type }) => type === 'work.ready')).toHaveLength(1);
    const bus = await NatsBus.connect(it.system.nats.urlFor('gateway'), 'gateway');
    const taking = bus.call(working.take, { workspace: 'ops', work: id }).finally(() => bus.close());
    await expect(taking).rejects.toThrow('no model');
    expect((await it.list('work?state=open')).map((item) => item.id)).toContain(id);
  });

  test('a crash between signal and work item neither loses nor doubles the work', async () => {
    const signals = [];
    const send = async () => {
      const replies = await Promise.all(
        Array.from({ length: 20 }, () => it.hooks.event('ops', 'observe', {}, { subject: 'crash' })),
      );
      signals.push(...replies.map((reply) => succeeded(reply).id));
    };
    await send();
    await it.system.stopService('decision-queue', { kill: true });
    await send();
    await it.system.startService('decision-queue');
    await eventually(async () => {
      const work = await it.list('work?subject=ops:crash');
      expect(work.map(({ signal }) => signal).sort()).toEqual(signals.toSorted());
    });
    expect((await it.system.records()).filter(({ type }) => type === 'work.opened')).toHaveLength(42);
  }, 120_000);
});
