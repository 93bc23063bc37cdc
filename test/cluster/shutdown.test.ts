import { expect, test } from '@jest/globals';
import { eventually, startSystem, startUpstream } from '../support/system.ts';
import { crmCharter, env } from './crm.ts';

test.each([
  ['embedded', 'all'],
  ['cluster', 'gateway'],
] as const)(
  'a graceful shutdown finishes the call in flight and records it (%s)',
  async (topology, service) => {
    const held = Promise.withResolvers<void>();
    const upstream = await startUpstream(() => held.promise);
    const system = await startSystem({ topology, charter: crmCharter(upstream.url), env });
    const clerk = await system.spawn('clerk');
    const { approval } = (await clerk.do('crm:refund', { order: '7' })).body;
    const longPoll = clerk.get(`/v1/actions/${approval}?wait=3600`).catch((error) => error);
    const inFlight = clerk.do('crm:note', { order: '7' });
    await eventually(() => upstream.calls.length === 1);

    const stopped = system.stopService(service);
    await eventually(async () => (await clerk.get('/readyz').catch(() => undefined))?.status !== 200);
    held.resolve();
    const { status, body } = await inFlight;
    expect([status, body.state]).toEqual([200, 'done']);
    expect(await stopped).toEqual([0]);
    expect((await longPoll).status).toBeDefined();
    expect(system.logs()).not.toContain('Gave up');

    await system.startService(service);
    expect((await clerk.get(`/v1/actions/${body.id}`)).body.state).toBe('done');
    await system.stop();
  },
);
