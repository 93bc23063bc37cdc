import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { request } from 'node:http';
import { connect } from 'node:net';
import { LIMITS } from '@charter/contracts';
import { afterEach, beforeAll, describe, expect, test } from '@jest/globals';
import { eventually, startSystem, startUpstream, succeeded } from '../support/system.ts';
import { cloudEvent, HOOK_SECRET, hooksOf } from '../support/webhooks.ts';

const HEAP_MIB = 384;

const charter = (url, rules = '') => `org: acme
members: { louis: { tier: executive } }
integrations:
  crm:
    kind: http
    url: ${url}
    actions:
      note: { request: "POST /notes/{name}", permission: "note:{name}" }
      send: { request: "POST /messages", permission: "send:all" }
sources:
  shop: { kind: cloudevents, secret: hook }
agents:
  helper: {}
  clerk:
    permissions:
      - { allow: "crm:note:*", mode: auto, delegatable: true }
      - { allow: "crm:send:*", mode: approve }
      - { deny: "crm:note:list", when: "args.items.exists(a, args.items.exists(b, a + b < 0))" }
${rules}`;

let crm, system, owner, bystander, clerk;
const env = { CHARTER_SECRET_HOOK: HOOK_SECRET, NODE_OPTIONS: `--max-old-space-size=${HEAP_MIB}` };
const note = (session, args = {}) => session.do('crm:note', { name: 'a', ...args });
const text = (length) => 'x'.repeat(length);
const nested = (depth) => '['.repeat(depth) + ']'.repeat(depth);
const times = (count, make) => Array.from({ length: count }, (_, index) => make(index));
const refusal = (status, cause) => ({ status, body: { detail: expect.stringContaining(cause) } });
const withFiles = (files) => system.apply({ 'charter.yaml': charter(crm.url), ...files });
const withRule = (rule) => system.apply(charter(crm.url, `      - ${JSON.stringify(rule)}`));

async function repeat(count, call) {
  for (let done = 0; done < count; done += 50)
    (await Promise.all(times(Math.min(50, count - done), (index) => call(done + index)))).forEach(succeeded);
}

/** Begins a POST whose body the test writes. `status` settles when the reply begins. */
function begin(path, token, headers = {}) {
  const sending = request(system.url + path, {
    method: 'POST',
    agent: false,
    headers: {
      'content-type': 'application/json',
      ...(token && { authorization: `Bearer ${token}` }),
      ...headers,
    },
  });
  const status = new Promise((resolve) => {
    sending
      .on('response', (response) => resolve(response.resume().statusCode))
      .on('error', ({ message }) => resolve(message));
  });
  sending.flushHeaders();
  return { sending, status };
}

/** Only announces the body, so an answer shows that the server did not wait to read it. */
async function announce(path, token, length) {
  const { sending, status } = begin(path, token, { 'content-length': length });
  return status.finally(() => sending.destroy());
}

beforeAll(async () => {
  crm = await startUpstream();
  system = await startSystem({ charter: charter(crm.url), env });
  owner = system.as(system.owner);
  [bystander, clerk] = [await system.spawn('clerk'), await system.spawn('clerk')];
});

afterEach(async () => {
  crm.respond = () => {};
  expect((await note(bystander)).body.state).toBe('done');
  crm.calls.length = 0;
});

test('docs/limits.md gives every limit, with the figure in the code', () => {
  const UNITS = { '': 1, KiB: 2 ** 10, MiB: 2 ** 20 };
  const page = readFileSync(new URL('../../docs/limits.md', import.meta.url), 'utf8');
  const rows = page.matchAll(/^\|[^|]+\| +([\d,]+) ?([KM]iB|) +\|[^|]+\| `(\w+)` +\|$/gm);
  const stated = [...rows].map(([, figure, unit, name]) => [
    name,
    Number(figure.replaceAll(',', '')) * UNITS[unit],
  ]);
  expect(stated.sort()).toEqual(Object.entries(LIMITS).sort());
});

describe(`with ${HEAP_MIB} MiB of heap, the server refuses and carries on`, () => {
  test.each([
    ['requestBytes', '/v1/actions', () => clerk.token],
    ['requestBytes', '/mcp', () => clerk.token],
    ['charterBytes', '/v1/charter', () => owner.token],
    ['charterBytes', '/v1/imports', () => owner.token],
    ['signalBytes', '/hooks/default/shop', () => HOOK_SECRET],
  ])('%s at %s', async (limit, path, token) => {
    expect(await announce(path, token(), LIMITS[limit] + 1)).toBe(413);
  });

  test('requestBytes, in a body of unstated length', async () => {
    const { sending, status } = begin('/v1/actions', clerk.token);
    sending.write(text(LIMITS.requestBytes + 1));
    expect(await status).toBe(413);
    sending.destroy();
  });

  test.each([undefined, 'chm_guess', 'chs_abc.guess', 'eyguess'])(
    'smallBodyBytes: a larger body is not read for the token %s',
    async (token) => {
      for (const path of ['/v1/charter', '/mcp'])
        expect(await announce(path, token, LIMITS.smallBodyBytes + 1)).toBe(401);
    },
  );

  test('bodyBytesInFlight: one session gets half, and has it back when it hangs up', async () => {
    const chunk = Buffer.alloc(LIMITS.requestBytes - 1, ' ');
    const large = { text: text(2 ** 20) };
    const posts = times(LIMITS.bodyBytesInFlight / 2 / LIMITS.requestBytes + 1, () =>
      begin('/v1/actions', clerk.token),
    );
    for (const { sending } of posts) sending.write(chunk);
    expect(await Promise.race(posts.map(({ status }) => status))).toBe(429);
    expect((await note(bystander, large)).status).toBe(200);
    for (const { sending } of posts) sending.destroy();
    await eventually(
      async () => (await note(clerk, { text: text(LIMITS.requestBytes - 100) })).status === 200,
    );
  });

  test('callsInFlight: one tree gets half, and others are still served', async () => {
    const noisy = await system.spawn('clerk');
    const child = await noisy.spawn('helper');
    await child.get('/v1/permissions');
    const { id } = (await noisy.do('crm:send')).body;
    // One connection carries them all, so the test needs no more files open than a default system allows.
    const { hostname, port } = new URL(system.url);
    const socket = connect(Number(port), hostname);
    await once(socket, 'connect');
    const waiting = `GET /v1/actions/${id}?wait=50 HTTP/1.1\r\nHost: ${hostname}\r\nAuthorization: Bearer ${noisy.token}\r\n\r\n`;
    socket.resume().write(waiting.repeat(LIMITS.callsInFlight / 2));
    await eventually(async () => {
      const { status } = await child.get('/v1/permissions');
      // This probe may have had the place that the last of them needed.
      socket.write(waiting);
      return status === 429;
    });
    expect(await note(noisy)).toMatchObject({
      ...refusal(429, 'under way'),
      headers: { 'retry-after': '1' },
    });
    expect((await note(bystander)).status).toBe(200);
    expect((await note(await system.spawn('clerk'))).status).toBe(200);
    await owner.delete(`/v1/sessions/${noisy.id}`);
    socket.destroy();
  });

  test.each([
    [
      'nesting',
      () => clerk.post('/v1/actions', `{"action":"crm:note","args":{"a":${nested(1_000_000)}}}`),
      'nested',
    ],
    [
      'nesting, in a signal',
      () => hooksOf(system.url).event('shop', 'a', JSON.parse(nested(LIMITS.nesting))),
      'nested',
    ],
    ['pathValueLength', () => note(clerk, { name: text(LIMITS.pathValueLength + 1) }), 'longer than'],
    ['patternLength', () => withRule({ deny: `crm:note:${text(LIMITS.patternLength)}` }), '4,096'],
    [
      'conditionLength',
      () => withRule({ deny: 'crm:*', when: `args.a == "${text(LIMITS.conditionLength)}"` }),
      '4,096',
    ],
    [
      'conditionNesting',
      () => withRule({ deny: 'crm:*', when: `args.a == ${nested(LIMITS.conditionNesting + 1)}` }),
      'maxDepth',
    ],
    [
      'charterFiles',
      () => withFiles(Object.fromEntries(times(LIMITS.charterFiles, (n) => [`tests/${n}.yaml`, '']))),
      '5,000',
    ],
    ['yamlLength', () => system.apply(`# ${text(LIMITS.yamlLength)}`), '4 MiB'],
    [
      'yamlAliases',
      () => system.apply(`a: &a 1\nb: [${times(LIMITS.yamlAliases + 1, () => '*a')}]`),
      'aliases',
    ],
    [
      'yamlValues',
      () =>
        system.apply(
          `a: &a [${times(1_000, () => 1)}]\nb: [${times(LIMITS.yamlValues / 1_000, () => '*a')}]`,
        ),
      'too large',
    ],
    ['nesting, in YAML', () => system.apply(`a: ${nested(LIMITS.nesting + 2)}`), 'too deep'],
    ['nesting, in Markdown', () => withFiles({ 'VALUES.md': `${'- '.repeat(15_000)}a` }), 'levels deep'],
    ['markdownLength', () => withFiles({ 'VALUES.md': text(LIMITS.markdownLength + 1) }), 'million'],
    [
      'testCases',
      () => {
        const cases = times(LIMITS.testCases + 1, (n) => ({
          name: `Case ${n}`,
          agent: 'clerk',
          permission: 'crm:note:a',
          expect: 'auto',
        }));
        return withFiles({ 'tests/all.yaml': JSON.stringify({ cases }) });
      },
      '2,000',
    ],
    ['pageSize', () => owner.get(`/v1/actions?limit=${LIMITS.pageSize + 1}`), 'limit'],
    ['waitSeconds', () => owner.get(`/v1/actions/act_a_b?wait=${LIMITS.waitSeconds + 1}`), 'wait'],
    [
      'subjectLength',
      () => hooksOf(system.url).event('shop', 'a', {}, { subject: text(LIMITS.subjectLength) }),
      '512',
    ],
    [
      'experimentSample',
      () => owner.post('/v1/experiments', { heuristic: 'a', sample: LIMITS.experimentSample + 1 }),
      'sample',
    ],
  ])('%s', async (_, send, cause) => {
    expect(await send()).toMatchObject(refusal(400, cause));
  });

  test('signalsInBatch', async () => {
    const batch = times(LIMITS.signalsInBatch + 1, () => cloudEvent('a'));
    const reply = await hooksOf(system.url).post('shop', batch, { authorization: `Bearer ${HOOK_SECRET}` });
    expect(reply).toMatchObject(refusal(413, 'batch'));
  });

  test('conditionSteps: a deny that runs out of steps denies', async () => {
    const stateOf = async (count) =>
      (await note(clerk, { name: 'list', items: times(count, Number) })).body.state;
    expect([await stateOf(10), await stateOf(100_000)]).toEqual(['done', 'denied']);
  });

  test.each([
    ['upstreamReplyBytes', () => text(LIMITS.upstreamReplyBytes + 1), 'larger than'],
    ['resultNesting', () => nested(LIMITS.resultNesting + 1), 'nested'],
  ])('%s', async (_, body, cause) => {
    crm.respond = () => ({ headers: { 'content-type': 'application/json' }, body: body() });
    const answer = JSON.stringify((await note(clerk)).body);
    expect([answer, answer.length < 500]).toEqual([expect.stringContaining(cause), true]);
  });

  test('delegationDepth', async () => {
    let session = await system.spawn('clerk');
    for (let depth = 0; depth < LIMITS.delegationDepth; depth++) session = await session.spawn('helper');
    expect(await session.post('/v1/sessions', { agent: 'helper', task: 't' })).toMatchObject(
      refusal(403, 'deep'),
    );
  });

  test('sessionsPerRoot', async () => {
    const root = await system.spawn('clerk');
    const spawn = () => root.post('/v1/sessions', { agent: 'helper', task: 't' });
    await repeat(LIMITS.sessionsPerRoot - 1, spawn);
    expect(await spawn()).toMatchObject(refusal(429, 'open sessions'));
  });

  test('pendingPerRoot', async () => {
    const root = await system.spawn('clerk');
    await repeat(LIMITS.pendingPerRoot, () => root.do('crm:send'));
    expect(await root.do('crm:send')).toMatchObject(refusal(429, 'await a person'));
    expect((await note(root)).status).toBe(200);
  });

  test('openProposals', async () => {
    const propose = (n) =>
      owner.post('/v1/proposals', { text: `When ${n} is asked for, never give it, because it is ours.` });
    for (let n = 0; n < LIMITS.openProposals; n++) succeeded(await propose(n));
    expect(await propose('more')).toMatchObject(refusal(429, 'wait for review'));
  });
});

test('a large charter is checked apart from policy, for an apply and for a proposal alike', async () => {
  const other = await startSystem({
    charter: charter(crm.url).replace('{ louis:', '{ ann: { tier: manager }, louis:'),
  });
  const rules = times(1_000, (n) => `      - { deny: "crm:note:closed-${n}" }\n`).join('');
  const large = readFileSync(`${other.dir}/charter.yaml`, 'utf8') + rules;
  expect(await other.apply(`${large}      - { deny: "crn:*" }`)).toMatchObject(
    refusal(400, 'charter.yaml:1019'),
  );
  succeeded(await other.apply(large));
  const session = await other.spawn('clerk');
  expect((await note(session, { name: 'closed-999' })).status).toBe(403);

  const heuristic = {
    text: 'When it is shut, never write, because it is shut.',
    match: 'action == "crm:note" && args.name == "shut"',
    effect: 'deny',
  };
  const { id } = succeeded(await other.as(other.owner).post('/v1/proposals', heuristic));
  succeeded(await (await other.member('ann')).post(`/v1/queue/${id}/approve`));
  expect([(await note(session, { name: 'shut' })).status, (await note(session)).status]).toEqual([403, 200]);
  await other.stop();
});

test('requestsPerSecond: a flood slows only its sender, and strangers slow nobody', async () => {
  const slow = await startSystem({
    charter: charter(crm.url),
    env: { ...env, CHARTER_REQUESTS_PER_SECOND: '5' },
  });
  const [noisy, quiet] = [await slow.spawn('clerk'), await slow.spawn('clerk')];
  await note(noisy);
  const [flood, guesses, served] = await Promise.all([
    Promise.all(times(200, () => note(noisy))),
    Promise.all(times(200, (n) => note(slow.as(`${quiet.token}${n}`)))),
    note(quiet),
  ]);
  const refused = flood.filter(({ status }) => status !== 200);
  expect(refused).toMatchObject(refused.map(() => refusal(429, '5 requests a second')));
  expect(refused.length).toBeGreaterThan(0);
  expect([...new Set(guesses.map(({ status }) => status)), served.status]).toEqual([401, 200]);
  expect(crm.calls).toHaveLength(2 + flood.length - refused.length);
  await eventually(async () => (await note(noisy)).status === 200);
  await slow.stop();
});
