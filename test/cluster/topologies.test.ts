import { expect, test } from '@jest/globals';
import { startSystem, startUpstream } from '../support/system.ts';
import { crmCharter, env } from './crm.ts';

test.each(['cluster', 'cluster-esdb'] as const)(
  'replicas that start together on an empty log apply one charter, and each gateway serves (%s)',
  async (topology) => {
    const upstream = await startUpstream();
    const system = await startSystem({ topology, charter: crmCharter(upstream.url), env, replicas: 2 });
    const clerk = await system.spawn('clerk');
    const replies = await Promise.all(
      system.urls.map((url) => clerk.via(url).do('crm:note', { order: '7' })),
    );
    expect(replies.map(({ status }) => status)).toEqual([200, 200]);
    expect((await system.records()).filter(({ type }) => type === 'charter.applied')).toHaveLength(1);
    await system.stop();
  },
);
