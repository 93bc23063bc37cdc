import { expect, test } from '@jest/globals';
import { charterFor } from '../faults/shop.ts';
import { eventually, startSystem, startUpstream } from '../support/system.ts';

test('narrowing is immediate: an unknown action is resent only if authority has not changed since', async () => {
  const sent = (order) => shop.calls.filter(({ url }) => url.endsWith(order)).length;
  const charter = (money) => charterFor({ money, edition: 1, coupons: 1 }, shop.url);
  const shop = await startUpstream(async ({ url }) => {
    if (url.endsWith('narrowed')) await system.apply(charter('approve'));
    return { status: sent(url) === 1 ? 500 : 200 };
  });
  const system = await startSystem({ charter: charter('auto') });
  const clerk = await system.spawn('clerk');
  const stateOf = async ({ body }) => (await clerk.get(`/v1/actions/${body.id}`)).body.state;

  const steady = await clerk.do('shop:payout', { order: 'steady' });
  await eventually(async () => expect(await stateOf(steady)).toBe('done'));
  const narrowed = await clerk.do('shop:payout', { order: 'narrowed' });
  await stateOf(narrowed);
  // Stopping waits for whatever is being resent.
  await system.restart();

  expect([await stateOf(narrowed), sent('narrowed'), sent('steady')]).toEqual(['unknown', 1, 2]);
  await shop.stop();
});
