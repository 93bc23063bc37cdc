import { writeFileSync } from 'node:fs';
import { parse, stringify } from 'yaml';
import { join } from 'node:path';
import { describe, expect, test } from '@jest/globals';
import { newSha } from '../../libs/connectors/testing/github.ts';
import { ERAS, overHttp } from '../support/mcp.ts';
import { eventually, succeeded } from '../support/system.ts';
import { exportOf, verifySystem } from '../support/verify.ts';
import { hooksOf } from '../support/webhooks.ts';
import { charterFor, useOperations } from './operations.ts';

const it = useOperations();
const ids = (items) => items.map(({ id }) => id);
const restart = (session, service = 'api') => session.do('infra:restart', { service });
const move = (client, { id }, priority) => client.post(`/v1/work/${id}/priority`, { priority });
const settle = async (id, how = 'approve', body = {}, client = it.alice) =>
  succeeded(await client.post(`/v1/queue/${id}/${how}`, body));
const now = async ({ id }) => (await it.list('work')).find((item) => item.id === id);

describe('the worked example', () => {
  const engineering = () => it.system.as(it.system.owner);
  async function push(number, pull, action) {
    const payload = {
      ...{ action, number, repository: { full_name: 'acme/API' } },
      pull_request: { number, draft: false, head: { sha: pull.head } },
    };
    succeeded(await hooksOf(it.system.url, 'engineering').github('pull_request', payload, { id: pull.head }));
    const [work] = await it.list('work?state=open', engineering());
    return { work, agent: await engineering().spawn('code-reviewer', { task: undefined, work: work.id }) };
  }

  test('a pull request is reviewed, and why reaches the delivery, trigger, session, rule and charter', async () => {
    const pull = it.github.addPull('acme/api', 7);
    const { work, agent } = await push(7, pull, 'opened');
    const status = (await agent.get('/v1/status')).body;
    expect(status).toMatchObject({
      budget: { limit: 2 },
      work: {
        id: work.id,
        reason: expect.stringContaining('pull_request.opened'),
        evidence: [{ id: work.signal }],
      },
    });
    const { data } = (await agent.get(`/v1/signals/${work.signal}`)).body;
    const target = { repo: data.repository.full_name, pr: data.number };
    const sha = status.task.split(' ').at(-1);
    expect(JSON.stringify((await agent.do('github:read-pr', target)).body.result)).toContain(sha);
    it.github.addPull('acme/api', 8, { head: sha });
    expect((await agent.do('github:review', { ...target, pr: 8, sha, body: 'Another' })).status).toBe(403);
    const review = succeeded(await agent.do('github:review', { ...target, sha, body: 'Sound' }));
    expect(pull.reviews).toMatchObject([{ commit_id: pull.head, body: expect.stringContaining('Sound') }]);

    expect(await it.list('expected', engineering())).toMatchObject([{ id: work.id, state: 'waiting' }]);
    expect((await it.system.cli(['outcome', work.id, '--ok'], { token: agent.token })).code).toBe(0);
    const { done, expected, queue } = (await engineering().get('/v1/brief')).body;
    expect([queue.items, ids(done.items)]).toEqual([[], [work.id, review.id]]);
    expect(expected.items).toMatchObject([{ id: work.id, state: 'landed' }]);
    expect((await it.system.cli(['brief'])).stdout).toMatch(/Needs you\s+Nothing[^]*github:review[^]*landed/);

    const { nodes } = (await engineering().get(`/v1/why/${review.id}`)).body;
    expect(ids(nodes)).toEqual(expect.arrayContaining([work.id, 'trigger:review', agent.id, 'charter:1']));
    const byType = Object.groupBy(nodes, ({ type }) => type);
    expect(byType).toMatchObject({
      signal: [{ details: { delivery: pull.head } }],
      rule: [{ label: expect.stringContaining('github:review') }],
      outcome: [{ label: 'ok' }],
    });
    expect(ids((await engineering().get(`/v1/impact/${work.signal}`)).body.nodes)).toContain(review.id);
    expect((await it.owner.get(`/v1/why/${work.id}`)).status).toBe(404);
  });

  test('a push refuses the review of the old head, and supersedes its work', async () => {
    const pull = it.github.addPull('acme/api', 9);
    const old = await push(9, pull, 'opened');
    pull.head = newSha();
    const late = await old.agent.do('github:review', { repo: 'acme/api', pr: 9, body: 'Late' });
    expect([late.body.state, pull.reviews]).toEqual(['denied', []]);
    const { work } = await push(9, pull, 'synchronize');
    expect(await it.list(`work?subject=${work.subject}`, engineering())).toMatchObject([
      { state: 'taken' },
      { state: 'superseded' },
    ]);
    await eventually(async () => (await old.agent.get('/v1/status')).status === 401);
  });

  test('a delivery that was overtaken does not supersede the newer work', async () => {
    for (const [action, second] of [
      ['synchronize', 2],
      ['opened', 1],
    ]) {
      const pull_request = {
        number: 10,
        draft: false,
        head: { sha: `sha${second}` },
        updated_at: `2020-01-01T00:00:0${second}Z`,
      };
      const payload = { action, number: 10, repository: { full_name: 'acme/api' }, pull_request };
      succeeded(await hooksOf(it.system.url, 'engineering').github('pull_request', payload));
    }
    expect(await it.list('work?subject=github.pr:acme/api/pulls/10', engineering())).toMatchObject([
      { state: 'superseded', task: expect.stringContaining('sha1') },
      { state: 'open', task: expect.stringContaining('sha2') },
    ]);
  });
});

describe('the authority of work', () => {
  test('observe, silent and none: it reads, changes nothing, tells nobody and moves nothing', async () => {
    const work = await it.open('observe');
    const session = await it.take(work);
    const child = await session.spawn('operator', { permissions: ['infra:restart:*'] });
    expect((await session.do('infra:read', { service: 'api' })).status).toBe(200);
    expect([(await restart(session)).status, (await restart(child)).status]).toEqual([403, 403]);
    expect((await child.get('/v1/status')).body.work.id).toBe(work.id);
    expect((await move(session, work, 51)).status).toBe(403);

    const quiet = await it.open('quiet');
    const actor = await it.take(quiet);
    succeeded(await restart(actor));
    succeeded(await actor.post('/v1/outcomes', { about: quiet.id, ok: true }));
    expect([await it.list('done', actor), await it.queued(quiet.id)]).toEqual([[], []]);
  });

  test('ask, interrupt and propose: the work, each change and each move enter the queue', async () => {
    const work = await it.open('ask');
    const session = await it.take(work);
    const { body: action } = await restart(session);
    expect(await it.queued(action.id)).toMatchObject([{ kind: 'approval' }]);
    const { body: moved } = await move(session, work, 95);
    expect(moved.priority).toBe(50);
    const items = await it.queued(work.id);
    expect(items).toMatchObject([{ kind: 'attention' }, { kind: 'priority-change', id: moved.proposal }]);
    expect(await it.queued(work.id, it.bob)).toEqual([]);
    for (const client of [it.bob, session])
      expect((await client.post(`/v1/queue/${moved.proposal}/approve`)).status).toBe(403);
    for (const { id } of items) await settle(id);
    expect([(await now(work)).priority, await it.queued(work.id)]).toEqual([95, []]);
    expect((await it.alice.post(`/v1/queue/${moved.proposal}/approve`)).status).toBe(409);
  });

  test("work that interrupts leaves the queue on a person's outcome, and not on its agent's", async () => {
    const [one, other] = [await it.open('ask'), await it.open('ask')];
    succeeded(await it.alice.post('/v1/outcomes', { about: one.id, ok: true }));
    succeeded(await (await it.take(other)).post('/v1/outcomes', { about: other.id, ok: true }));
    expect([(await it.queued(one.id)).length, (await it.queued(other.id)).length]).toEqual([0, 1]);
  });

  test('act, inform and within_current_policy: it acts, is listed, and moves within bounds', async () => {
    const work = await it.open('act', { authority: { execution: 'observe' }, priority: 100 });
    const session = await it.take(work);
    const { id } = succeeded(await restart(session));
    expect((await it.list('done'))[0]).toMatchObject({
      id,
      kind: 'action',
      state: 'done',
      agent: 'operator',
    });
    expect((await move(session, work, 60)).body.priority).toBe(60);
    expect((await move(session, work, 61)).status).toBe(403);
  });

  test("a session stays within its trigger's condition, agent, permissions and concurrency", async () => {
    expect(await it.open('single', { service: 'api', severity: 1 })).toBeUndefined();
    const one = await it.open('single', { service: 'api', severity: 3 });
    const two = await it.open('single', { service: 'db', severity: 3 });
    const taking = async ({ id }, more = {}, client = it.owner) =>
      (await client.post('/v1/sessions', { agent: 'operator', work: id, ...more })).status;
    expect([await taking(one, { agent: 'novice' }), await taking(one, {}, it.bob)]).toEqual([403, 403]);
    expect(await taking(one, { budget: 100 })).toBe(400);
    const session = await it.take(one);
    expect([(await restart(session)).status, (await restart(session, 'db')).status]).toEqual([200, 403]);
    expect([await taking(one), await taking(two)]).toEqual([409, 429]);

    succeeded(await it.owner.delete(`/v1/sessions/${session.id}`));
    expect(await now(one)).toMatchObject({ state: 'open', attempts: 1 });
    expect(
      (await Promise.all([taking(one), taking(two), taking(two)])).filter((code) => code < 300),
    ).toHaveLength(1);
  });

  test('a signal cannot widen a permission, and the failure reaches a person', async () => {
    const { id } = succeeded(await it.hooks.event('ops', 'single', { service: '*', severity: 3 }));
    expect(await it.queued(id)).toMatchObject([
      { kind: 'attention', reason: expect.stringContaining('"*"') },
    ]);
    expect((await it.list('work')).filter(({ signal }) => signal === id)).toEqual([]);
  });

  test('narrowing a trigger ends the sessions that it gave authority to', async () => {
    const session = await it.take(await it.open('quiet'));
    succeeded(
      await it.system.apply(charterFor(it, ({ triggers }) => (triggers.quiet.authority.execution = 'ask'))),
    );
    expect((await restart(session)).status).toBe(401);
    // The refusal names the trigger only until the end is recorded. The record always does.
    await eventually(async () => {
      const lines = (await Array.fromAsync(exportOf(it.owner))).join('').split('\n');
      expect(lines.find((line) => line.includes('session.ended') && line.includes(session.id))).toContain(
        'quiet',
      );
    });
  });

  test('an agent asks, raises a concern and suggests work', async () => {
    const session = await it.owner.spawn('operator');
    const { id } = succeeded(await session.post('/v1/questions', { text: 'Which region?' }));
    const concern = succeeded(await session.post('/v1/concerns', { text: 'The disk is filling' }));
    expect(await it.queued(id)).toMatchObject([{ kind: 'attention', reason: 'Which region?' }]);
    const waiting = session.get(`/v1/questions/${id}?wait=30`);
    await settle(id, 'approve', { reason: 'Europe' });
    await settle(concern.id, 'reject');
    expect((await waiting).body).toMatchObject({ state: 'approved', answer: 'Europe', by: 'member:alice' });
    expect(await it.list('queue', session)).toEqual([]);

    const suggest = async () => succeeded(await session.post('/v1/work', { task: 'Clear old logs' }));
    const work = await suggest();
    expect(work.authority).toEqual({ execution: 'observe', attention: 'inform', priority_effect: 'none' });
    expect((await suggest()).id).toBe(work.id);
    expect(await it.list('done', session)).toMatchObject([{ id: work.id, kind: 'suggestion' }]);
    expect((await restart(await it.take(work))).status).toBe(200);
  });

  test('a session may have 100 unfinished suggestions', async () => {
    const engineer = () => it.system.spawn('code-reviewer');
    const session = await engineer();
    const suggest = (n, client = session) => client.post('/v1/work', { task: `Idea ${n}` });
    const replies = await Promise.all(Array.from({ length: 101 }, (_, n) => suggest(n)));
    expect(replies.map(({ status }) => status).filter((status) => status >= 300)).toEqual([429]);
    succeeded(await suggest(0, await engineer()));
  });
});

describe('closed loops', () => {
  test('a deployment, a reply and a pull request bear on one bet, and yield one item', async () => {
    const tests = [
      { on: 'ops.release', holds: 'data.ok' },
      { on: 'slack.app_mention', when: 'data.event.text.contains("cancel")' },
      { on: 'github.pull_request.opened', when: 'data.pull_request.title.startsWith("Revert")' },
    ];
    const bet = await it.record('bet', 'We ship in March', { tests });
    const constraint = await it.record('constraint', 'No schema changes', { assumes: [bet] });
    const action = succeeded(await restart(await it.owner.spawn('operator')));
    const advice = await it.record('recommendation', 'Roll back', {
      basedOn: [constraint],
      actions: [action.id],
    });
    succeeded(await it.hooks.event('ops', 'release', { ok: true }));
    expect(await it.queued(bet)).toEqual([]);

    const signals = [
      await it.hooks.event('ops', 'release', { ok: false }),
      await it.hooks.slack({ event_id: 'Ev1', event: { type: 'app_mention', text: 'We may cancel' } }),
      await it.hooks.github('pull_request', { action: 'opened', pull_request: { title: 'Revert billing' } }),
    ].map(({ body }) => body.id);
    const items = await it.queued(bet);
    expect(items).toMatchObject([{ kind: 'assumption-changed', details: { statement: 'We ship in March' } }]);
    expect(ids(items[0].evidence)).toEqual(signals);
    const { nodes } = (await it.owner.get(`/v1/impact/${signals[0]}`)).body;
    expect(ids(nodes)).toEqual([signals[0], bet, constraint, advice, action.id]);

    await settle(items[0].id, 'reject');
    expect(await it.queued(bet)).toEqual([]);
    expect(await it.list('records?kind=bet')).toMatchObject([{ id: bet, state: 'reconsidered' }]);
  });

  test('a broken assumption stales the grant on it until a person restores it', async () => {
    const session = await it.owner.spawn('operator');
    const deploy = async () => (await session.do('infra:deploy', { service: 'api' })).body;
    const fail = async () => {
      succeeded(await it.hooks.event('ops', 'deploy', { ok: false }));
      return it.queued('asm_ops:deploys-healthy');
    };
    expect([await fail(), (await deploy()).state]).toEqual([[], 'done']);
    const [item] = await fail();
    expect(await it.list('metrics')).toMatchObject([{ name: 'failures', value: 2 }]);
    const escalated = await deploy();
    expect(escalated).toMatchObject({ state: 'pending', reason: expect.stringContaining('deploys-healthy') });
    expect((await restart(session)).status).toBe(200);
    expect((await session.post('/v1/records/deploys-healthy/reviews', { result: 'continue' })).status).toBe(
      403,
    );

    await settle(item.id);
    expect((await deploy()).state).toBe('done');
    await settle(escalated.approval);
    expect((await session.get(`/v1/actions/${escalated.id}?wait=30`)).body.state).toBe('done');
  });

  test('an approved request that rests on an assumption goes stale with it', async () => {
    const assumption = await it.record('assumption', 'Staging has no customers');
    const novice = await it.owner.spawn('novice');
    const { approval } = succeeded(
      await novice.post('/v1/requests', { permission: 'infra:restart:*', reason: 'Try' }),
    );
    await settle(approval, 'approve', { assumes: [assumption] });
    expect((await restart(novice)).status).toBe(200);
    await it.record('evidence', 'A customer signed in there', { contradicts: [assumption] });
    const { body } = await restart(novice);
    expect(body.state).toBe('pending');
    expect(
      (await it.alice.post(`/v1/queue/${body.approval}/approve`, { assumes: [assumption] })).status,
    ).toBe(409);
  });

  test('an approved action goes stale if its assumption breaks before it runs', async () => {
    const assumption = await it.record('assumption', 'Nobody else is on the branch');
    const session = await it.owner.spawn('operator');
    const screen = async () =>
      (
        await session.post('/v1/screenings', {
          tool: 'shell',
          needs: [{ verb: 'run', target: ['git', 'push'] }],
        })
      ).body;
    const { id, approval } = await screen();
    await settle(approval, 'approve', { assumes: [assumption] });
    await it.record('evidence', 'Ann pushed to it', { contradicts: [assumption] });
    await eventually(async () => expect((await session.get(`/v1/actions/${id}`)).body.state).toBe('stale'));
    expect((await screen()).state).not.toBe('done');
  });

  test('a review date reaches the queue, and ends in continue, escalate or reconsider', async () => {
    const id = await it.record('decision', 'Freeze the API', { expect: 'No rollbacks', review: '50ms' });
    const review = (client, result, next) => client.post(`/v1/records/${id}/reviews`, { result, next });
    const state = async () => (await it.list('expected')).find((one) => one.id === id)?.state;
    await eventually(async () => expect(await it.queued(id)).toMatchObject([{ kind: 'deadline' }]));
    expect(await state()).toBe('overdue');
    succeeded(await review(it.alice, 'continue', '30d'));
    expect([await it.queued(id), await state()]).toEqual([[], 'waiting']);
    succeeded(await it.alice.post('/v1/outcomes', { about: id, ok: false }));
    expect(await state()).toBe('missed');

    succeeded(await review(it.alice, 'escalate'));
    expect([(await it.queued(id, it.alice)).length, (await it.queued(id)).length]).toEqual([0, 1]);
    expect((await review(it.alice, 'continue')).status).toBe(403);
    expect((await review(it.owner, 'reconsider')).body.state).toBe('reconsidered');
    expect(await it.queued(id)).toEqual([]);
  });

  test("only those with a hand in it give an outcome, and no agent overrules a person's", async () => {
    const [session, stranger] = [await it.owner.spawn('operator'), await it.owner.spawn('operator')];
    const { id: about } = succeeded(await restart(session));
    const say = async (client, ok) => (await client.post('/v1/outcomes', { about, ok })).status;
    const said = [
      await say(stranger, true),
      await say(it.bob, true),
      await say(session, true),
      await say(it.alice, false),
    ];
    expect([...said, await say(session, true)]).toEqual([404, 403, 200, 200, 409]);
  });

  test('a session cannot replace a failure that another reported', async () => {
    const parent = await it.owner.spawn('operator');
    const child = await parent.spawn('operator');
    const say = async (client, ok) => (await client.post('/v1/outcomes', { about: child.id, ok })).status;
    const said = [await say(parent, false), await say(child, true), await say(child, false)];
    expect([...said, await say(parent, true)]).toEqual([200, 409, 409, 200]);
  });

  test('an artifact and the action that produced it lead to each other', async () => {
    const { id } = succeeded(await restart(await it.owner.spawn('operator')));
    const artifact = await it.record('artifact', 'https://example.com/report.pdf', { actions: [id] });
    const edges = async (about) => (await it.owner.get(`/v1/why/${about}`)).body.edges;
    expect(await edges(id)).toContainEqual({ from: id, type: 'produced', to: artifact });
    expect(await edges(artifact)).toContainEqual({ from: artifact, type: 'caused-by', to: id });
  });

  test('a record that cites an id that does not exist is refused by that id', async () => {
    const { status, body } = await it.owner.post('/v1/records', {
      kind: 'fact',
      statement: 'A',
      basedOn: ['sig_none'],
    });
    expect([status, body.detail]).toEqual([404, expect.stringContaining('sig_none')]);
  });

  test('why bounds its depth, and pages through a wide record', async () => {
    const facts = await Promise.all(['A', 'B', 'C', 'D', 'E'].map((text) => it.record('fact', text)));
    const wide = await it.record('classification', 'Wide', { basedOn: facts });
    const above = await it.record('recommendation', 'Above', { basedOn: [wide] });
    const why = async (query) => (await it.owner.get(`/v1/why/${query}`)).body;
    expect((await why(`${above}?depth=1`)).truncated).toBe(true);
    expect((await why(`${above}?limit=2`)).nodes.find(({ id }) => id === wide).more).toBe(true);
    const first = await why(`${wide}?limit=3`);
    const second = await why(`${wide}?limit=3&cursor=${first.next}`);
    const cited = [...first.edges, ...second.edges].filter(({ type }) => type === 'based-on');
    expect([cited.map(({ to }) => to), second.next]).toEqual([facts.sort(), undefined]);
  });
});

describe('sources', () => {
  test('a source that the code has never heard of takes only an edit of the charter', async () => {
    const withGreenhouse = (retired) =>
      charterFor(it, (ops) => {
        const schemas = { 1: { required: ['bed', 'fahrenheit'] }, 2: { required: ['bed', 'celsius'] } };
        ops.sources.greenhouse = { kind: 'cloudevents', secret: 'github-webhook' };
        ops.signals = { 'greenhouse.frost': { subject: 'garden.bed:{bed}', schemas, retired } };
        ops.triggers.cover = { on: 'greenhouse.frost', task: 'Cover bed {bed}' };
      });
    const frost = (data, more) => it.hooks.event('greenhouse', 'frost', data, more);
    expect((await frost({})).status).toBe(404);
    succeeded(await it.system.apply(withGreenhouse(false)));
    const { id } = succeeded(await frost({ bed: 4, fahrenheit: 30 }));
    expect(await it.list('work?subject=garden.bed:4')).toMatchObject([{ task: 'Cover bed 4', signal: id }]);
    expect((await frost({ bed: 4, fahrenheit: 30 }, { dataversion: '2' })).body.detail).toContain('celsius');

    succeeded(await it.system.apply(withGreenhouse(true)));
    expect((await frost({ bed: 5, celsius: -1 })).status).toBe(409);
    expect((await it.owner.get(`/v1/signals/${id}`)).body).toMatchObject({ version: 1, data: { bed: 4 } });
  });

  test("Slack's signature is checked, and a retry counts once whether or not the first arrived", async () => {
    const message = (event_id, more) => ({
      ...{ event_id, api_app_id: 'A1' },
      event: { type: 'message', channel: 'C1', text: event_id, ...more },
    });
    const retry = { headers: { 'x-slack-retry-num': '1' } };
    expect((await it.hooks.slack({ type: 'url_verification', challenge: 'abc' })).body).toEqual({
      challenge: 'abc',
    });
    for (const bad of [{ secret: 'wrong' }, { age: 400 }])
      expect((await it.hooks.slack(message('Forged'), bad)).status).toBe(401);
    succeeded(await it.hooks.slack(message('Twice')));
    expect((await it.hooks.slack(message('Twice'), retry)).body.duplicate).toBe(true);
    expect((await it.hooks.slack(message('Lost'), retry)).body.duplicate).toBe(false);
    succeeded(await it.hooks.slack(message('Ours', { app_id: 'A1' })));
    const work = await it.list('work?subject=slack.channel:C1');
    expect(work.map(({ task }) => task).sort()).toEqual(['Answer Lost', 'Answer Twice']);
  });

  test('an echo starts no work, and a loop that bears no mark is held for a person', async () => {
    const comment = async (body, login = 'ann') => {
      const payload = { action: 'created', repository: { full_name: 'acme/api' }, issue: { number: 1 } };
      succeeded(await it.hooks.github('issue_comment', { ...payload, comment: { body }, sender: { login } }));
      return it.list('work?subject=github.issue:acme/api/issues/1');
    };
    const { id } = succeeded(await restart(await it.owner.spawn('operator')));
    expect(await comment(`Done\n\n<!-- charter:${id} -->`)).toEqual([]);
    expect(await comment('Done', 'charter[bot]')).toEqual([]);
    for (const body of ['<!-- charter:act_forged -->', 'Again']) {
      const [work] = await comment(body);
      succeeded(await (await it.take(work)).post('/v1/outcomes', { about: work.id, ok: true }));
    }
    const [held] = await comment('And again');
    expect(held.state).toBe('held');
    await expect(it.take(held)).rejects.toThrow('409');
    await settle((await it.queued(held.id))[0].id);
    expect((await now(held)).state).toBe('open');
  });
});

test('a session has the same verbs as MCP tools', async () => {
  const work = await it.open('act');
  const client = await overHttp(ERAS[0], await it.take(work));
  const calls = {
    ...{ outcome: { about: work.id, ok: true }, why: { id: work.id }, impact: { id: work.signal } },
    ...{ work: {}, done: {}, expected: {}, brief: {} },
  };
  for (const [name, given] of Object.entries(calls)) {
    const result = await client.callTool({ name, arguments: given });
    expect([name, !!result.isError, JSON.stringify(result)]).toEqual([
      name,
      false,
      expect.stringContaining(work.id),
    ]);
  }
  await client.close();
});

test('guarantee 11: decisions under triggers and broken assumptions are derived again offline', async () => {
  const { cli, home } = it.system;
  const [, key] = await Promise.all([cli(['audit', 'export', 'log.jsonl']), cli(['audit', 'key'])]);
  writeFileSync(join(home, 'key.pub'), key.stdout);
  expect(await cli(['verify', 'log.jsonl', '--key', 'key.pub'])).toMatchObject({ code: 0 });
});

test('what was said about a record is erased with it', async () => {
  const work = await it.open('act');
  const session = await it.take(work);
  const action = succeeded(await restart(session));
  const question = succeeded(await session.post('/v1/questions', { text: 'Who?' }));
  await settle(question.id, 'approve', { reason: 'Remark 1' });
  succeeded(await session.post(`/v1/work/${work.id}/priority`, { priority: 55, reason: 'Remark 2' }));
  for (const { id: about } of [action, session, work])
    succeeded(await it.alice.post('/v1/outcomes', { about, ok: true, note: 'Remark 3' }));
  succeeded(await it.owner.delete(`/v1/sessions/${session.id}`));
  const remarks = async () => (await Array.fromAsync(exportOf(it.owner))).join('').match(/Remark \d/g);
  expect(await remarks()).toHaveLength(5);
  for (const { id } of [session, work, question]) succeeded(await it.owner.post('/v1/erasures', { id }));
  expect(await remarks()).toBeNull();
});

test('a signal is erased on request or by retention, and the log of all this work verifies', async () => {
  const exported = async () => (await Array.fromAsync(exportOf(it.owner))).join('');
  const send = async (who) => succeeded(await it.hooks.event('ops', 'unheard', { who })).id;
  const [id] = [await send('Lovelace'), await send('Hopper')];
  expect((await exported()).includes('Lovelace')).toBe(true);
  const before = await verifySystem(it.system);
  expect(before.notDerived.count).toBe(0);

  succeeded(await it.owner.post('/v1/erasures', { id }));
  expect((await exported()).match(/Lovelace|Hopper/g)).toEqual(['Hopper']);
  const { files } = succeeded(await it.owner.get('/v1/charter'));
  const retaining = stringify({ ...parse(files['charter.yaml']), retention: '0.1s' });
  succeeded(await it.system.apply({ ...files, 'charter.yaml': retaining }));
  await eventually(async () => expect((await exported()).includes('Hopper')).toBe(false));
  expect((await verifySystem(it.system, { earlier: before.signed })).erased).toBeGreaterThan(2);
});
