import { expect, test } from '@jest/globals';
import { parse, stringify } from 'yaml';
import { eventually, startSystem, succeeded } from '../support/system.ts';
import { call, CLERK, dataIn, useScriptedAgents } from '../system/scripted-agents.ts';

const it = useScriptedAgents();

async function start(options) {
  const model = { provider: 'openai-compatible', url: it.model.url, model: 'scripted', price: { input: 10 } };
  const charter = stringify({
    org: 'acme',
    members: { owner: { tier: 'executive' }, bob: { tier: 'maker' } },
    models: { agent: model },
    integrations: { crm: it.integration() },
    agents: { clerk: parse(CLERK) },
  });
  const system = await startSystem({ charter, ...options });
  const owner = system.as(system.owner);
  const run = async (task) => (await owner.spawn('clerk', { task, run: true })).id;
  return { system, owner, run };
}

test('a kill repeats no effect and no finished step, and a wait for approval outlives it', async () => {
  const { system, owner, run } = await start({ topology: 'embedded' });
  const waiting = it.play('Refund 1', call('crm__note', { order: 1 }), call('crm__refund', { order: 1 }), {
    text: 'Refunded.',
  });
  const sending = it.play('Note 2', call('crm__note', { order: 2 }), { text: 'In doubt.' });
  it.answerCrm = ({ url }) => (url === '/note/2' ? new Promise(() => {}) : { body: {} });
  const ids = [await run('Refund 1'), await run('Note 2')];
  const { waitingOn } = await it.until(owner, ids[0], 'waiting');
  await eventually(() => it.sent('/note/2').length === 1);

  await system.restart({ kill: true });
  await system.restart();
  succeeded(await owner.post(`/v1/queue/${waitingOn.replace('act', 'apr')}/approve`));
  for (const id of ids) expect((await it.ended(owner, id)).state).toBe('done');
  expect(['/note/1', '/refund/1', '/note/2'].map((path) => it.sent(path).length)).toEqual([1, 1, 1]);
  expect([waiting.length, dataIn(sending.at(-1))]).toMatchObject([3, [{ state: 'unknown' }]]);
  const { items } = succeeded(await owner.get('/v1/sessions'));
  expect(items.map(({ budget }) => budget.spent)).toEqual([0.002, 0.003]);
  await system.stop();
}, 90_000);

test('one of two replicas runs it, and it goes on when they are killed during a call', async () => {
  const { system, owner, run } = await start({ topology: 'cluster', replicas: { dialectic: 2 } });
  const asked = it.play('Note 3', call('crm__read', { order: 3 }), call('crm__note', { order: 3 }), {
    text: 'Noted.',
  });
  const answer = Promise.withResolvers();
  it.answerCrm = ({ url }) => (url === '/note/3' ? answer.promise : { body: {} });
  const id = await run('Note 3');
  await eventually(() => it.sent('/note/3').length === 1);
  await system.stopService('dialectic', { kill: true });
  answer.resolve({ body: { saved: true } });
  await system.startService('dialectic');

  expect(await it.ended(owner, id)).toMatchObject({ state: 'done', steps: 3 });
  expect([asked.length, it.sent('/read/3').length, it.sent('/note/3').length]).toEqual([3, 1, 1]);
  expect(dataIn(asked[2])[1]).toMatchObject({ state: 'done', result: { saved: true } });
}, 120_000);
