import { afterAll, beforeAll, describe, expect, test } from '@jest/globals';
import { newSha, startGitHub, startSlack, startStripe } from '../../libs/connectors/testing/index.ts';
import { eventually, startSystem, startUpstream, succeeded } from '../support/system.ts';

const charter = () => `
org: acme
members: { louis: { tier: executive } }
integrations:
  github: { kind: github, url: "${github.url}", secret: github }
  slack: { kind: slack, url: "${slack.url}", secret: slack }
  stripe: { kind: stripe, url: "${stripe.url}", secret: stripe }
  shop:
    kind: http
    url: ${shop.url}
    secret: shop
    auth: { type: oauth, token_url: "${issuer.url}/token", client_id: charter }
    actions:
      look: { request: GET /look }
      quote: { request: POST /quote, price: 0.07 }
      report: { request: POST /report, price: 0.015 }
workspaces:
  main:
    agents:
      idler: { permissions: [{ allow: "compute:run:*", mode: auto }] }
      buyer: { permissions: [{ allow: "shop:call:quote", mode: auto }] }
      worker:
        permissions:
          - { allow: "github:read:acme/*", mode: auto }
          - { allow: "github:comment:acme/api/*", mode: auto }
          - { allow: "github:merge:acme/api/*", mode: approve }
          - { deny: "github:*:acme/api/secrets/*" }
          - { deny: "github:*:acme/payroll/*" }
          - { allow: "slack:*:*", mode: auto }
          - { deny: "slack:*:#board" }
          - { allow: "stripe:refund:charges/*", mode: auto, when: "args.amount < 500" }
          - { allow: "stripe:refund:charges/*", mode: approve }
          - { allow: "shop:call:*", mode: auto }
  labs:
    agents:
      buyer: { permissions: [{ allow: "shop:call:*", mode: auto }] }
`;

let system, owner, worker, github, slack, stripe, shop, issuer;
let accessToken = 'access-token-first';
const act = async (action, args?) => (await worker.do(action, args)).body;
const ended = async (id) => (await worker.get(`/v1/actions/${id}?wait=30`)).body;
const approved = async ({ id, approval }) => (
  succeeded(await owner.post(`/v1/queue/${approval}/approve`)),
  ended(id)
);
const settled = (id) => eventually(async () => expect((await ended(id)).state).toBe('done'));

beforeAll(async () => {
  [github, slack, stripe, issuer, shop] = await Promise.all([
    startGitHub(),
    startSlack(),
    startStripe(),
    startUpstream(() => ({ body: { access_token: accessToken, expires_in: 3600 } })),
    startUpstream(({ headers }) => ({
      status: headers.authorization === `Bearer ${accessToken}` ? 200 : 401,
    })),
  ]);
  const env = {
    CHARTER_SECRET_GITHUB: github.token,
    CHARTER_SECRET_SLACK: slack.token,
    CHARTER_SECRET_STRIPE: stripe.token,
    CHARTER_SECRET_SHOP: 'shop-client-secret',
  };
  system = await startSystem({ charter: charter(), env });
  owner = system.as(system.owner);
  worker = await system.spawn('worker');
});
afterAll(() => Promise.all([github.close(), slack.close(), stripe.close(), shop.stop(), issuer.stop()]));

describe('GitHub', () => {
  test("a pull request is read without a denied file's diff, and no spelling gets round a deny", async () => {
    const files = [
      { filename: 'src/app.ts', patch: '+visible' },
      { filename: 'secrets/keys.txt', patch: '+hidden' },
    ];
    github.addPull('acme/api', 1, { files });
    const read = await act('github:read-pr', { repo: 'Acme/API', pr: 1 });
    expect(read).toMatchObject({ state: 'done', permission: 'github:read:acme/api/pulls/1' });
    expect(JSON.stringify(read)).toContain('+visible');
    expect(JSON.stringify(read)).not.toContain('+hidden');

    expect((await act('github:read-pr', { repo: 'ACME/Payroll', pr: 1 })).state).toBe('denied');
    expect((await act('github:merge', { repo: 'ACME/Payroll', pr: 1 })).state).toBe('denied');
    expect(github.requests.filter(({ path }) => /payroll/i.test(path))).toEqual([]);
  });

  test('guarantee 4: an approved merge whose pull request has gained a commit is stale, and merges nothing', async () => {
    const pull = github.addPull('acme/api', 2);
    const merge = () => act('github:merge', { repo: 'acme/api', pr: 2 });
    const merges = () => github.requests.filter(({ path }) => path.endsWith('/2/merge'));
    const asked = await merge();
    pull.head = newSha();
    expect((await approved(asked)).state).toBe('stale');
    expect([pull.merged, merges()]).toEqual([false, []]);

    expect((await approved(await merge())).state).toBe('done');
    expect(merges()).toMatchObject([{ body: { sha: pull.head } }]);
  });

  test('a comment whose reply was lost is proved done by reading back', async () => {
    const pull = github.addPull('acme/api', 3);
    github.failNext(/POST .*comments/, 'reset', { afterActing: true });
    const { id, state } = await act('github:comment', { repo: 'acme/api', pr: 3, body: 'Looks good' });
    expect(state).toBe('unknown');
    await settled(id);
    expect(pull.comments).toHaveLength(1);
  });

  test('guarantee 3: a comment that cannot be found is not sent again, and goes to a person', async () => {
    const pull = github.addPull('acme/api', 4);
    github.failNext(/POST .*comments/, 'reset');
    const { id } = await act('github:comment', { repo: 'acme/api', pr: 4, body: 'Lost' });
    await eventually(() =>
      github.requests.some(({ method, path }) => method === 'GET' && path.endsWith('/4/comments')),
    );
    expect((await ended(id)).state).toBe('unknown');
    expect(JSON.stringify((await owner.get('/v1/queue')).body.items)).toContain('github:comment');
    succeeded(await owner.post(`/v1/actions/${id}/resolve`, { done: false }));
    expect([(await ended(id)).state, pull.comments]).toEqual(['failed', []]);
  });
});

describe('Slack', () => {
  let general, board;
  beforeAll(() => void ([general, board] = ['general', 'board'].map(slack.addChannel)));

  test('is not asked anything for a call that could not be allowed', async () => {
    const idler = await system.spawn('idler');
    for (const channel of ['#general', '#absent', general.id])
      expect((await idler.do('slack:send-message', { channel, text: 'x' })).body.state).toBe('denied');
    expect((await act('slack:read-channel', { channel: 'Board' })).state).toBe('denied');
    expect(slack.requests).toEqual([]);
  });

  test('judges a channel by its name, even when it is given by id, and keeps text as text', async () => {
    expect(await act('slack:send-message', { channel: board.id, text: 'x' })).toMatchObject({
      state: 'denied',
      permission: 'slack:send:#board',
    });
    expect((await act('slack:send-message', { channel: general.id, text: '<!channel> hi' })).state).toBe(
      'done',
    );
    expect(board.messages).toEqual([]);
    expect((await act('slack:read-channel', { channel: 'general' })).result.messages).toMatchObject([
      { text: '&lt;!channel&gt; hi' },
    ]);
  });

  test('fails on ok: false', async () => {
    expect(
      await act('slack:add-reaction', { channel: 'general', timestamp: '1.2', name: 'eyes' }),
    ).toMatchObject({
      state: 'failed',
      reason: 'Slack answered message_not_found.',
    });
  });
});

describe('Stripe', () => {
  const refundsOf = ({ id }) =>
    stripe.refunds.filter(({ charge }) => charge === id).map(({ amount }) => amount);

  test('an omitted amount is resolved before it is judged, and the approver sees it', async () => {
    const [small, large] = [stripe.addCharge(499), stripe.addCharge(90_000, 'jpy')];
    expect((await act('stripe:refund', { charge: small.id })).state).toBe('done');
    const asked = await act('stripe:refund', { charge: large.id });
    expect((await owner.get(`/v1/queue/${asked.approval}`)).body.args).toEqual({
      charge: large.id,
      amount: 90_000,
      currency: 'jpy',
    });
    expect((await approved(asked)).state).toBe('done');
    expect([refundsOf(small), refundsOf(large)]).toEqual([[499], [90_000]]);
  });

  test.each([true, false])(
    "an unknown refund is settled under the action's id (it had run: %s)",
    async (afterActing) => {
      const charge = stripe.addCharge(1_000);
      stripe.failNext(/POST .*refunds/, 'reset', { afterActing });
      const { id, state } = await act('stripe:refund', { charge: charge.id, amount: 100 });
      expect(state).toBe('unknown');
      await settled(id);
      const sent = stripe.requests.filter(({ body }) => body?.charge === charge.id);
      expect(sent.map(({ headers }) => headers['idempotency-key'])).toEqual([id, id]);
      expect(refundsOf(charge)).toEqual([100]);
    },
  );
});

describe('credentials', () => {
  test('parallel calls that meet an expired OAuth token make one refresh', async () => {
    await act('shop:look');
    accessToken = 'access-token-second';
    const replies = await Promise.all(Array.from({ length: 16 }, () => act('shop:look')));
    expect(replies.map(({ state }) => state)).toEqual(Array(16).fill('done'));
    expect(issuer.calls).toHaveLength(2);
  });

  test('do not follow a redirect to another origin', async () => {
    const elsewhere = await startUpstream();
    const { respond } = shop;
    shop.respond = () => ({ status: 307, headers: { location: `${elsewhere.url}/look` } });
    const { state } = await act('shop:look');
    shop.respond = respond;
    await elsewhere.stop();
    expect([state, elsewhere.calls]).toEqual(['failed', []]);
  });
});

test('usage adds up to the prices charged, by organisation, workspace, agent and session', async () => {
  const [one, two] = [await system.spawn('buyer'), await system.spawn('buyer')];
  const other = await system.spawn('buyer', { workspace: 'labs' });
  await Promise.all([one, one, one, two, worker, other].map((session) => session.do('shop:quote')));
  await Promise.all([worker, worker, other].map((session) => session.do('shop:report')));
  expect((await one.do('shop:report')).body.state).toBe('denied');

  const usage = async (by) => succeeded(await owner.get(`/v1/usage?by=${by}`));
  const sums = async (by) =>
    Object.fromEntries((await usage(by)).items.map((item) => [item[by], item.spent]));
  expect((await usage('agent')).spent).toEqual({ workspace: 0.38, organisation: 0.465 });
  expect(await sums('workspace')).toEqual({ main: 0.38, labs: 0.085 });
  expect(await sums('agent')).toEqual({ buyer: 0.28, worker: 0.1 });
  expect(await sums('session')).toEqual({ [one.id]: 0.21, [two.id]: 0.07, [worker.id]: 0.1 });
  expect((await one.get('/v1/status')).body.budget.spent).toBe(0.21);
  expect((await system.cli(['usage'])).stdout).toContain('The organisation spent $0.465.');
});

test('`integrations` shows who connected each', async () => {
  const added = `integrations:\n  chat: { kind: slack, url: "${slack.url}", secret: chat }`;
  succeeded(await system.apply(charter().replace('integrations:', added)));
  const { items } = succeeded(await owner.get('/v1/integrations'));
  expect(items).toContainEqual(
    expect.objectContaining({ name: 'chat', connectedBy: 'member:louis', health: 'no-secret' }),
  );
  expect((await system.cli(['integrations'])).stdout).toMatch(/chat .*louis/);
});
