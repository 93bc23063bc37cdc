import { describe, expect, test } from '@jest/globals';
import { eventually } from '../support/system.ts';
import { CLERK, shop, useShop } from './shop.ts';

const it = useShop();

async function asking(text = 'A', options = {}) {
  const clerk = await it.system.spawn('clerk', options);
  const { status, body } = await clerk.do('crm:send', { to: 'ann', text });
  expect([status, body.state]).toEqual([202, 'pending']);
  return { clerk, ...body };
}

describe('guarantee 4: an approval covers one exact thing, once', () => {
  test('the approver sees the final arguments, and those are what is sent', async () => {
    const clerk = await it.system.spawn('clerk', { task: 'Tell Ann' });
    const { body } = await clerk.do('crm:send', { to: 'ann', text: 'Hello', priority: '2' });
    expect((await it.alice.get(`/v1/queue/${body.approval}`)).body).toMatchObject({
      kind: 'approval',
      agent: 'clerk',
      owner: 'member:louis',
      task: 'Tell Ann',
      action: 'crm:send',
      permission: 'crm:send:ann',
      rule: 'approve crm:send:*',
      args: { to: 'ann', text: 'Hello', priority: 2, copies: 1 },
    });
    expect(it.sent()).toEqual([]);

    await it.approve(it.alice, body.approval);
    expect((await clerk.get(`/v1/actions/${body.id}?wait=30`)).body).toMatchObject({
      state: 'done',
      result: { ok: true },
    });
    expect(it.crm.calls.map((call) => call.body)).toEqual([{ text: 'Hello', priority: 2, copies: 1 }]);
    expect((await it.queued()).map(({ id }) => id)).not.toContain(body.approval);
  });

  test('approving A allows neither B nor A again, and leaves other items alone', async () => {
    const { clerk, id, approval } = await asking('A');
    const other = (await clerk.do('crm:send', { to: 'ann', text: 'B' })).body;
    await it.approve(it.alice, approval);
    await it.ended(id);
    expect((await clerk.do('crm:send', { to: 'ann', text: 'A' })).body.state).toBe('pending');
    expect((await it.approve(it.alice, approval)).status).toBe(409);
    expect((await clerk.get(`/v1/actions/${other.id}`)).body.state).toBe('pending');
    expect(it.crm.calls.map((call) => call.body.text)).toEqual(['A']);
  });

  test('two managers at once, and a double click, make one call', async () => {
    const { id, approval } = await asking();
    const replies = await Promise.all([it.alice, it.alice, it.maria].map((who) => it.approve(who, approval)));
    expect(replies.map(({ status }) => status).sort()).toEqual([200, 409, 409]);
    expect((await it.ended(id)).state).toBe('done');
    expect(it.sent()).toHaveLength(1);
  });

  test('after a rejection nothing runs, and the agent gets the reason', async () => {
    const { clerk, id, approval } = await asking();
    await it.alice.post(`/v1/queue/${approval}/reject`, { reason: 'Wrong Ann' });
    expect((await it.approve(it.maria, approval)).status).toBe(409);
    expect((await clerk.get(`/v1/actions/${id}`)).body).toMatchObject({
      state: 'rejected',
      reason: expect.stringContaining('Wrong Ann'),
    });
    expect(it.sent()).toEqual([]);
  });

  test('an agent, its child, a maker and an auditor are refused, on the record', async () => {
    const { clerk, id, approval } = await asking();
    const child = await clerk.spawn('helper');
    for (const who of [clerk, child, it.bob, it.carol])
      expect((await it.approve(who, approval)).status).toBe(403);
    const { edges } = (await it.louis.get(`/v1/why/${id}`)).body;
    const refused = edges.filter(({ type }) => type === 'refused-to').map(({ to }) => to);
    expect(refused.sort()).toEqual([clerk.id, child.id, 'member:bob', 'member:carol'].sort());
    expect(it.sent()).toEqual([]);
  });

  test("only a rule's approvers decide, and only they find it in their queue", async () => {
    const clerk = await it.system.spawn('clerk');
    const { id, approval } = (await clerk.do('crm:refund', { order: 7, amount: 900 })).body;
    const sees = async (who) => (await who.get('/v1/queue')).body.items.some((item) => item.id === approval);
    expect([await sees(it.alice), await sees(it.maria), await sees(it.bob)]).toEqual([true, false, false]);
    expect((await it.approve(it.louis, approval)).status).toBe(403);
    await it.approve(it.alice, approval);
    expect((await it.ended(id)).state).toBe('done');
  });

  test("a rule may leave it to the session's owner", async () => {
    const { id, approval } = (await (await it.bob.spawn('cashier')).do('crm:purge', { what: 'drafts' })).body;
    expect((await it.approve(it.alice, approval)).status).toBe(403);
    await it.approve(it.bob, approval);
    expect((await it.ended(id)).state).toBe('done');
  });

  test.each([
    ['the session is ended', (clerk) => it.louis.delete(`/v1/sessions/${clerk.id}`)],
    ['the rule is removed', () => it.change({ clerk: CLERK.filter((rule) => !rule.includes('send')) })],
    [
      'the rule names other approvers',
      () =>
        it.change({ clerk: CLERK.map((rule) => rule.replace(/"crm:send:\*",/, '$& approvers: [maria],')) }),
    ],
    ['the integration moves', () => it.system.apply(shop(`${it.crm.url}/v2`))],
  ])('it is stale when %s', async (_, change) => {
    const { clerk, id, approval } = await asking();
    await change(clerk);
    expect((await it.ended(id)).state).toBe('stale');
    expect((await it.approve(it.alice, approval)).status).toBe(409);
    expect((await it.queued()).map((item) => item.id)).not.toContain(approval);
    expect(it.sent()).toEqual([]);
  });

  test('an apply that changes something else leaves it alive', async () => {
    const { id, approval } = await asking();
    await it.change({ clerk: CLERK.slice(1) });
    await it.approve(it.alice, approval);
    expect((await it.ended(id)).state).toBe('done');
  });

  test('it is stale when its time runs out', async () => {
    await it.change({ top: 'approval_timeout: 1s' });
    const { id, approval } = await asking();
    expect((await it.ended(id)).state).toBe('stale');
    expect((await it.approve(it.alice, approval)).status).toBe(409);
  });

  test("waiting outlasts the session's time-out and the call's", async () => {
    await it.change({ clerk: ['{ allow: "crm:note:slow" }'] });
    const clerk = await it.system.spawn('clerk', { timeout: 2 });
    const { id, approval } = (await clerk.do('crm:slow')).body;
    await eventually(async () => (await clerk.get('/v1/status')).status === 401);
    expect((await clerk.do('crm:slow')).status).toBe(401);
    await it.approve(it.alice, approval);
    expect((await clerk.get(`/v1/actions/${id}?wait=30`)).body.state).toBe('done');
  });

  test('an action with an `unless` goes to a person when no model can judge it', async () => {
    const { body } = await (await it.system.spawn('cashier')).do('crm:send', { to: 'ann', text: 'Hi' });
    expect(body).toMatchObject({ state: 'pending', reason: expect.stringContaining('it is rude') });
  });
});

describe('request', () => {
  const request = (session, permission, more = {}) =>
    session.post('/v1/requests', { permission, reason: 'I need it', ...more });

  test('holds for that session alone once approved', async () => {
    const [clerk, other] = [await it.system.spawn('clerk'), await it.system.spawn('clerk')];
    const { approval } = (await request(clerk, 'crm:purge:drafts')).body;
    expect((await it.alice.get(`/v1/queue/${approval}`)).body).toMatchObject({
      permission: 'crm:purge:drafts',
      reason: 'I need it',
    });
    expect((await clerk.do('crm:purge', { what: 'drafts' })).status).toBe(403);
    expect((await clerk.get(`/v1/actions/${approval}`)).body.detail).toContain('is a request');
    await it.approve(it.alice, approval);

    const { id, state } = (await clerk.do('crm:purge', { what: 'drafts' })).body;
    expect(state).toBe('done');
    expect((await clerk.get(`/v1/why/${id}`)).body.edges).toContainEqual({
      from: approval,
      type: 'approved-by',
      to: 'member:alice',
    });
    expect((await clerk.do('crm:purge', { what: 'orders' })).status).toBe(403);
    expect((await other.do('crm:purge', { what: 'drafts' })).status).toBe(403);
  });

  test('holds only for the stated time', async () => {
    const clerk = await it.system.spawn('clerk');
    await it.approve(it.alice, (await request(clerk, 'crm:purge:*', { timeout: 2 })).body.approval);
    const can = async () => (await clerk.post('/v1/can', { permission: 'crm:purge:x' })).body.decision;
    expect(await can()).toBe('auto');
    await eventually(async () => (await can()) === 'deny');
  });

  test("overrides neither a deny, an ancestor, nor a rule's approvers", async () => {
    const clerk = await it.system.spawn('clerk');
    expect((await request(clerk, 'crm:note:secret/x')).status).toBe(403);
    expect((await request(await clerk.spawn('helper'), 'crm:purge:x')).status).toBe(403);
    const { approval } = (await request(clerk, 'crm:refund:orders/7')).body;
    expect((await it.approve(it.maria, approval)).status).toBe(403);
  });
});
