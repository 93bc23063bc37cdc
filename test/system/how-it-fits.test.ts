import { afterAll, expect, test } from '@jest/globals';
import { startGitHub, startSlack, startStripe } from '../../libs/connectors/testing/index.ts';
import { eventually, startSystem, succeeded } from '../support/system.ts';
import { verifySystem } from '../support/verify.ts';

const [github, slack, stripe] = await Promise.all([startGitHub(), startSlack(), startStripe()]);
afterAll(() => Promise.all([github.close(), slack.close(), stripe.close()]));

const ORG = `
org: acme
members:
  louis: { tier: executive }
`;
const CONNECTED = `${ORG}
integrations:
  github: { kind: github, url: "${github.url}", secret: github-token }
  stripe: { kind: stripe, url: "${stripe.url}", secret: stripe-key }
workspaces:
  default:
    integrations:
      slack: { kind: slack, url: "${slack.url}", secret: slack-token }
    agents:
      code-reviewer:
        permissions:
          - { allow: "github:read:acme/*", mode: auto, delegatable: true }
          - { allow: "slack:send:#engineering", mode: auto }
          - { allow: "memory:*:project/*", mode: auto, delegatable: true }
      security-reviewer:
        permissions: [{ allow: "github:*:acme/*", mode: auto }]
  sales: {}
`;
const PULL = { repo: 'acme/api', pr: 456 };
const [READ, MERGE] = ['read', 'merge'].map((verb) => `github:${verb}:acme/api/pulls/456`);

test('how it fits together: eleven steps from a new organisation to an approved merge', async () => {
  const pull = github.addPull('acme/api', 456, { title: 'Retry failed payments' });
  const channel = slack.addChannel('engineering');

  // 1. A person creates the organisation, which comes with a workspace.
  const system = await startSystem({ charter: ORG });
  const louis = system.as(system.owner);
  const list = async (path, client = louis) => succeeded(await client.get(`/v1/${path}`)).items;
  expect((await louis.get('/v1/status')).body).toMatchObject({ org: 'acme', workspaces: ['default'] });

  // 2. They connect GitHub and Stripe for everyone, and Slack for one workspace. Charter keeps the credentials.
  succeeded(await system.apply(CONNECTED));
  const secrets = { 'github-token': github.token, 'stripe-key': stripe.token, 'slack-token': slack.token };
  for (const [name, value] of Object.entries(secrets))
    succeeded(await louis.put(`/v1/secrets/${name}`, { value }));
  const connected = async (client) =>
    (await list('integrations', client)).map(({ name, shared }) => [name, shared]);
  const shared = [
    ['compute', true],
    ['github', true],
    ['stripe', true],
  ];
  expect(await connected(louis)).toEqual(shared.toSpliced(2, 0, ['slack', false]));
  expect(await connected(system.as(system.owner, 'sales'))).toEqual(shared);
  const pattern = 'PR review patterns: check that every retry is bounded';
  succeeded(await louis.post('/v1/memories', { content: pattern, scope: 'project/acme/api' }));
  succeeded(
    await louis.post('/v1/memories', { content: 'PR review patterns of each employee', scope: 'people' }),
  );

  // 3. They spawn a session, with chosen permissions and a budget.
  const permissions = ['github:read:acme/api/*', 'slack:send:#engineering', 'memory:*:project/acme/*'];
  const spawned = await system.cli([
    ...['spawn', 'code-reviewer', '--task', 'Review PR #456', '--budget', '5', '--json'],
    ...permissions.flatMap((permission) => ['--permission', permission]),
  ]);
  const { id: session, token } = spawned.json;
  const agent = system.as(token);

  // 4. The agent wakes up and sees its context.
  const status = (await agent.get('/v1/status')).body;
  expect(status).toMatchObject({
    workspace: 'default',
    task: 'Review PR #456',
    budget: { limit: 5, spent: 0 },
  });
  expect(status.permissions.map(({ permission }) => permission).sort()).toEqual(permissions.toSorted());

  // 5. It recalls what the workspace knows, from the scopes that it may read.
  const recall = async (client, query) => succeeded(await client.post('/v1/recall', { query })).items;
  expect(await recall(agent, 'PR review patterns')).toMatchObject([{ content: pattern }]);

  // 6. It finds an action by intent.
  const [found] = succeeded(await agent.post('/v1/find', { intent: 'read PR details' })).items;
  expect(found).toMatchObject({ action: 'github:read-pr', available: true });

  // 7. It checks before it acts.
  const can = async (permission, client = agent) =>
    (await client.post('/v1/can', { permission })).body.decision;
  expect([await can(READ), await can('github:read:acme/web/pulls/1')]).toEqual(['auto', 'deny']);

  // 8. It acts through the gateway, which adds the credential and records the action.
  const read = await system.cli(['do', found.action, '--repo', 'acme/api', '--pr', '456', '--json'], {
    token,
  });
  expect(read.json).toMatchObject({ state: 'done', result: { title: 'Retry failed payments' } });
  expect(github.requests[0].headers.authorization).toBe(`Bearer ${github.token}`);
  expect(await list('actions')).toMatchObject([{ id: read.json.id, session, permission: READ }]);

  // 9. It spawns a narrower sub-session in the same workspace.
  const helper = await agent.spawn('security-reviewer', { task: 'Security review', permissions: [READ] });
  expect((await helper.get('/v1/status')).body).toMatchObject({ workspace: 'default', parent: session });
  expect((await helper.do('github:read-pr', PULL)).body.state).toBe('done');
  expect((await helper.do('github:read-pr', { ...PULL, pr: 455 })).body.state).toBe('denied');

  // 10. It lacks a permission, and asks for it.
  expect((await agent.do('github:merge', PULL)).body.state).toBe('denied');
  const { approval } = succeeded(
    await agent.post('/v1/requests', { permission: MERGE, reason: 'Ready to merge' }),
  );
  expect(await list('queue')).toMatchObject([{ id: approval, kind: 'approval', permission: MERGE }]);
  expect([await can(MERGE), pull.merged]).toEqual(['deny', false]);

  // 11. The person approves. The action is recorded, the workspace remembers, and the session ends.
  expect((await system.cli(['approve', approval])).code).toBe(0);
  expect(await can(MERGE, helper)).toBe('deny');
  const merge = succeeded(await agent.do('github:merge', PULL));
  succeeded(await agent.do('slack:send-message', { channel: '#engineering', text: 'Merged 456' }));
  expect([merge.state, pull.merged, channel.messages.length]).toEqual(['done', true, 1]);
  const learnt = 'Failed payments are retried three times';
  succeeded(await agent.post('/v1/memories', { content: learnt, scope: 'project/acme/api' }));
  expect(succeeded(await agent.delete(`/v1/sessions/${session}`)).ended.sort()).toEqual(
    [session, helper.id].sort(),
  );
  await eventually(async () => (await agent.get('/v1/status')).status === 401);

  const next = await system.spawn('code-reviewer');
  expect(await recall(next, 'failed payments')).toContainEqual(
    expect.objectContaining({ content: learnt, session }),
  );
  expect(await recall(system.as(system.owner, 'sales'), 'failed payments')).toEqual([]);
  const { nodes } = succeeded(await louis.get(`/v1/why/${merge.id}`));
  expect(nodes.map(({ id }) => id)).toEqual(expect.arrayContaining([approval, session]));
  expect(await verifySystem(system)).toMatchObject({ actions: 4 });
}, 120_000);
