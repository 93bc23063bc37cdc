import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, test } from '@jest/globals';
import {
  eventually,
  startSystem,
  startUpstream,
  succeeded,
  writeFiles,
  type Client,
  type System,
  type Upstream,
} from '../support/system.ts';
import { verifySystem } from '../support/verify.ts';

const BEFORE = `
          - { allow: "crm:read:*", mode: auto, delegatable: true }
          - { allow: "crm:refund:*", mode: auto, when: "args.amount < 100" }
          - { allow: "crm:refund:*" }
          - { allow: "crm:send:*", mode: auto, limit: { max: 2, per: 24h } }`;
const AFTER = `
          - { allow: "crm:read:*", mode: auto }
          - { deny: "crm:read:orders/3" }
          - { allow: "crm:refund:*", mode: auto, when: "args.amount < 300", limit: { sum: args.amount, max: 500, per: 24h } }
          - { allow: "crm:refund:*" }
          - { allow: "crm:send:*", mode: auto, limit: { max: 4, per: 24h } }
          - { allow: "crm:quote:*", mode: auto }`;

let system: System, crm: Upstream, louis: Client, alice: Client, bob: Client;

const charter = (past = BEFORE) => `# Acme's charter
org: acme
members:
  louis: { tier: executive }
  alice: { tier: manager }
  bob:   { tier: maker, workspaces: [shop] }
trust:
  promote: { approvals: 4, runs: 3, outcomes: 1 }
  demote:
    - { failures: 1 }
    - { permission: "crm:send:*", failures: 2, within: 1h, to: 2 }
integrations:
  crm:
    kind: http
    url: ${crm.url}
    actions:
      order: { request: "GET /orders/{order}", permission: "read:orders/{order}" }
      refund: { request: "POST /orders/{order}/refunds", permission: "refund:orders/{order}" }
      send: { request: "POST /messages/{to}", permission: "send:{to}" }
      quote: { request: "GET /quote", permission: "quote:all", price: 1 }
workspaces:
  shop:
    agents:
      clerk:
        permissions:
          - allow: "crm:*:*"   # until it has a record
            approvers: [alice]

      # Trusted from the start.
      veteran: { permissions: [{ allow: "crm:*:*", mode: auto }] }
      courier: { permissions: [{ allow: "crm:send:*" }, { allow: "crm:refund:*", unless: "it is odd" }] }
      boaster: { permissions: [{ allow: "crm:*:*" }] }
      reviewer: { tier: manager }
  past:
    agents:
      clerk:
        permissions:${past}
  rerun:
    agents:
      clerk:
        permissions:${AFTER}
`;

beforeAll(async () => {
  crm = await startUpstream();
  system = await startSystem({ charter: charter(), replicas: { policy: 2 } });
  [louis, alice, bob] = [system.as(system.owner), await system.member('alice'), await system.member('bob')];
});
afterAll(() => Promise.all([system?.stop(), crm?.stop()]));

const accept = (who: Client, id: string) => who.post(`/v1/queue/${id}/approve`);
const judge = async (about: string, ok: boolean, who = alice) =>
  succeeded(await who.post('/v1/outcomes', { about, ok })).id;
const rungs = async (agent: string) => succeeded(await bob.get(`/v1/trust?agent=${agent}`)).items;
const proposals = async () => succeeded(await alice.get('/v1/proposals')).items;
const proposed = (words: string) =>
  eventually(async () => (await proposals()).find(({ summary }) => summary.includes(words)) ?? false);
const yaml = async () => succeeded(await louis.get('/v1/charter')).files['charter.yaml'];
const refund = async (session: Client, order: number, amount: number) =>
  (await session.do('crm:refund', { order: String(order), amount })).body;

async function approved(session: Client, amounts: number[]) {
  const ids: string[] = [];
  for (const [order, amount] of amounts.entries()) {
    const { id, approval } = await refund(session, order + 1000, amount);
    succeeded(await accept(alice, approval));
    expect((await session.get(`/v1/actions/${id}?wait=30`)).body.state).toBe('done');
    ids.push(id);
  }
  return ids;
}

describe('plan', () => {
  async function work(workspace: string) {
    const clerk = await system.spawn('clerk', { workspace, budget: 2.5 });
    const child = await clerk.spawn('clerk', { permissions: ['crm:read:*'] }).catch(() => undefined);
    const calls: [Client | undefined, string, object][] = [
      ...[1, 2, 3].map((order) => [clerk, 'order', { order: String(order) }] as never),
      [child, 'order', { order: '1' }],
      ...[50, 200, 400, 200, 90, 10].map((amount) => [clerk, 'refund', { order: '1', amount }] as never),
      ...Array(5).fill([clerk, 'send', { to: 'ann' }]),
      ...Array(3).fill([clerk, 'quote', {}]),
    ];
    const decisions: { id: string; decision: string }[] = [];
    for (const [session, action, args] of calls) {
      const { id, state = 'denied' } = (await session?.do(`crm:${action}`, args))?.body ?? {};
      decisions.push({ id, decision: { done: 'auto', pending: 'approve', denied: 'deny' }[state]! });
    }
    return decisions;
  }

  test('agrees with really rerunning the history, with its limits, budgets and children', async () => {
    const [past, rerun] = [await work('past'), await work('rerun')];
    const expected = past
      .map(({ id, decision }, at) => ({ id, from: decision, to: rerun[at]!.decision }))
      .filter(({ from, to }) => from !== to);
    expect(new Set(expected.map(({ from, to }) => `${from} ${to}`)).size).toBe(4);

    const dir = join(system.home, 'edited');
    writeFiles(dir, charter(AFTER));
    const { json } = await system.cli(['plan', dir, '--json']);
    expect(json.changed.map(({ id, from, to }) => ({ id, from, to }))).toEqual(expected);
    expect(json).toMatchObject({ actions: 35, total: expected.length, unknown: 0 });

    const { stdout } = await system.cli(['plan', dir, '--markdown']);
    expect(stdout).toContain(
      'Of 35 past actions, 6 would newly run, 1 would newly wait, 2 would newly be denied.',
    );
    expect(stdout).toContain('| run | was denied | 2 | `past/clerk` | `crm:quote` |');
  });

  test('finds nothing under the same charter, keeps to a limit and to workspaces, and refuses faults', async () => {
    const plan = (who: Client, text: string, limit?: number) =>
      who.post('/v1/plans', { files: { 'charter.yaml': text }, limit });
    expect((await plan(louis, charter())).body).toMatchObject({ changed: [], actions: 35 });
    expect((await plan(louis, charter(AFTER), 1)).body).toMatchObject({ changed: [{}], total: 9 });
    expect((await plan(bob, charter(AFTER))).body).toMatchObject({ changed: [], actions: 0 });
    expect((await plan(louis, 'org: [')).status).toBe(400);
    expect((await plan(await system.spawn('clerk'), charter())).status).toBe(403);
  });
});

describe('the Trust Ladder', () => {
  let clerk: Client, promotion: string;

  test('a clean record yields the narrowest promotion, with its diff and its plan', async () => {
    clerk = await system.spawn('clerk');
    const ids = await approved(clerk, [10, 80, 25, 40]);
    expect(await rungs('clerk')).toMatchObject([
      { permission: 'crm:refund:*', stage: 1, approved: 4, ready: false },
    ]);
    await judge(ids[0]!, true);
    const { id, details } = await proposed('Promote clerk to stage 2');
    promotion = id;
    const when = 'args.amount >= 0 && args.amount <= 80';
    expect(details).toMatchObject({ saved: 4, rules: [{ allow: 'crm:refund:orders/*', when }] });
    expect((await system.cli(['trust', 'clerk'])).stdout).toContain(id);
    expect((await louis.get(`/v1/proposals/${id}/patch`)).body.patch).toContain('+          - { allow:');
    expect((await alice.get(`/v1/proposals/${id}/plan`)).body.changed).toMatchObject(
      ids.map((one) => ({ id: one, from: 'approve', to: 'auto' })),
    );
  });

  test('only an executive accepts it, and it covers the record and no more', async () => {
    for (const who of [alice, clerk, await system.spawn('reviewer')])
      expect((await accept(who, promotion)).status).toBe(403);
    succeeded(await accept(louis, promotion));
    expect((await refund(clerk, 7, 80)).state).toBe('done');
    expect((await refund(clerk, 7, 81)).state).toBe('pending');
    expect((await clerk.do('crm:send', { to: 'ann' })).body.state).toBe('pending');
  });

  test('pull adds one line, and an apply without it is refused', async () => {
    const stale = await system.apply(charter());
    expect([stale.status, stale.body.detail]).toEqual([409, expect.stringContaining(promotion)]);
    expect((await system.cli(['pull', system.dir])).code).toBe(0);
    const line = `- { allow: "crm:refund:orders/*", when: "args.amount >= 0 && args.amount <= 80", mode: auto, attention: inform, earned: ${promotion}, approvers: ["alice"] }`;
    expect(readFileSync(join(system.dir, 'charter.yaml'), 'utf8')).toBe(
      charter().replace('[alice]\n', `[alice]\n          ${line}\n`),
    );
  });

  test('good outcomes at stage 2 earn stage 3', async () => {
    const session = await system.spawn('clerk');
    for (const order of [1, 2, 3]) await refund(session, order, 5);
    await judge(session.id, true);
    succeeded(await accept(louis, (await proposed('Promote clerk to stage 3')).id));
    expect(await rungs('clerk')).toContainEqual(
      expect.objectContaining({ permission: 'crm:refund:orders/*', stage: 3 }),
    );
  });

  test('a failure demotes it everywhere, no apply undoes that, and a new record restores it', async () => {
    const outcome = await judge((await refund(clerk, 8, 20)).id, false);
    await eventually(async () => (await rungs('clerk')).some(({ demotedAt }) => demotedAt));
    const states = async () =>
      new Set(
        await Promise.all(
          [1, 2, 3, 4].map(async (n) => (await refund(await system.spawn('clerk'), n, 20)).state),
        ),
      );
    expect(await states()).toEqual(new Set(['pending']));
    const record = (await system.records()).find(({ type }) => type === 'trust.demoted')!;
    const { nodes } = (await alice.get(`/v1/why/${JSON.parse(record.data).facts.id}`)).body;
    expect(nodes.map(({ id }) => id)).toContain(outcome);

    succeeded(await system.apply(`${await yaml()}# Reviewed.\n`));
    expect(await states()).toEqual(new Set(['pending']));

    await judge((await approved(clerk, [1, 2, 3, 4]))[0]!, true);
    succeeded(await accept(louis, (await proposed('Promote clerk to stage 2')).id));
    expect(await states()).toEqual(new Set(['done']));
  });

  test('a written rule is demoted only as the charter says', async () => {
    const veteran = await system.spawn('veteran');
    const send = async () => (await veteran.do('crm:send', { to: 'ann' })).body.id;
    await judge((await refund(veteran, 1, 1)).id, false);
    await judge(await send(), false);
    expect(await rungs('veteran')).toMatchObject([{ stage: 3, failed: 2 }]);
    await judge(await send(), false);
    await eventually(async () => (await rungs('veteran'))[0].stage === 2);
  });

  test("imported runs and an agent's own praise count for nothing, and a failure withdraws a promotion", async () => {
    const boaster = await system.spawn('boaster');
    const ids = await approved(boaster, [1, 2, 3, 4]);
    await judge(ids[0]!, true, boaster);
    const calls = [{ action: 'crm:refund', args: { amount: 1 } }];
    const runs = [true, true, false].map((ok, key) => ({ key: String(key), ok, calls }));
    succeeded(await alice.post('/v1/imports', { agent: 'boaster', runs }));
    expect(await rungs('boaster')).toMatchObject([{ approved: 4, succeeded: 0, failed: 0, ready: false }]);

    await judge(ids[1]!, true);
    const { id } = await proposed('Promote boaster');
    await judge(ids[2]!, false);
    await eventually(async () => (await proposals()).every((one) => one.id !== id));
    expect((await rungs('boaster'))[0].readiness).toBe('0 of 4 clean approvals, 0 of 1 good outcomes');
  });
});

describe('always allow', () => {
  const send = async (to: string) => (await (await system.spawn('courier')).do('crm:send', { to })).body;
  const always = (who: Client, id: string) => who.post(`/v1/queue/${id}/always`);

  test('proposes exactly that permission, which an executive accepts', async () => {
    const { approval } = await send('ann');
    for (const who of [bob, await system.spawn('courier')])
      expect((await always(who, approval)).status).toBe(403);
    const { id, permission } = succeeded(await always(louis, approval));
    expect(permission).toBe('crm:send:ann');
    expect((await always(alice, approval)).body.id).toBe(id);
    expect((await send('ann')).state).toBe('pending');
    expect((await accept(alice, id)).status).toBe(403);
    succeeded(await accept(louis, id));
    const states = await Promise.all(['ann', 'anna', 'bob'].map(async (to) => (await send(to)).state));
    expect(states).toEqual(['done', 'pending', 'pending']);
  });

  test('refuses a value that a pattern would read as a wildcard, and a call that would still wait', async () => {
    for (const to of ['*', 'a*']) expect((await always(alice, (await send(to)).approval)).status).toBe(400);
    const { approval } = await refund(await system.spawn('courier'), 1, 1);
    expect((await always(alice, approval)).body.detail).toContain('unless it is odd');
  });

  test('under review: git it yields a patch, and changes nothing', async () => {
    const text = `${await yaml()}review: git\n`;
    succeeded(await system.apply(text));
    const { id } = succeeded(await always(alice, (await send('cy')).approval));
    expect(succeeded(await accept(louis, id)).patch).toContain('"allow":"crm:send:cy"');
    expect([await yaml(), (await send('cy')).state]).toEqual([text, 'pending']);
  });
});

test('a log with promotions and demotions verifies', async () => {
  expect((await verifySystem(system)).actions).toBeGreaterThan(30);
});
