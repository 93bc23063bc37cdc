import { expect, test } from '@jest/globals';
import { startScriptedModel } from '../../libs/models/testing/scripted-model.ts';
import { startSystem, startUpstream } from '../support/system.ts';
import { agreeing, folder, playing } from '../system/court.ts';

test('with the dialectic down, a challenged call goes to a person at its deadline, and stays there', async () => {
  const [model, crm] = await Promise.all([startScriptedModel(playing(agreeing)), startUpstream()]);
  try {
    const charter = folder(model.url, crm.url, { top: 'dialectic: { deadline: 1s }' });
    const system = await startSystem({ charter, topology: 'cluster' });
    await system.stopService('dialectic');
    const clerk = await system.spawn('clerk');
    const { id, state, approval } = (await clerk.do('crm:refund', { order: '7', amount: 120 })).body;
    expect(state).toBe('pending');
    await system.startService('dialectic');
    expect((await clerk.get(`/v1/deliberations/${id}?wait=5`)).body.finding).not.toBe('proceed');
    expect((await clerk.get(`/v1/queue/${approval}`)).body.reason).toContain('No ruling came in time');
    expect([model.asked, crm.calls]).toEqual([[], []]);
  } finally {
    await Promise.all([model.stop(), crm.stop()]);
  }
});
