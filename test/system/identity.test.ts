import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { decodeJwt, SignJWT, UnsecuredJWT } from 'jose';
import { startIssuer } from '../support/issuer.ts';
import { eventually, startSystem, succeeded } from '../support/system.ts';

let issuer, other, system, owner;
const now = () => Math.floor(Date.now() / 1000);
const status = (token) => system.as(token).get('/v1/status');
const person = async (name, groups, more) =>
  system.as(await issuer.sign({ email: `${name}@acme.test`, groups, ...more }));
const count = (session) => session.do('compute:count-text', { text: 'a b' });

const charter = () => `org: acme
members:
  louis: { tier: executive, email: louis@acme.test }
groups:
  staff: { tier: maker }
  leads: { tier: manager }
identity:
  oidc: { issuer: "${issuer.url}", audience: charter, client_id: command-line }
workloads:
  nightly: { issuer: "${other.url}", audience: charter, subject: "system:serviceaccount:jobs:nightly", spawn: [counter] }
  gitops: { issuer: "${other.url}", audience: charter, subject: gitops, apply: true }
  unreachable: { issuer: "${other.url}/nowhere", audience: charter, subject: someone }
integrations:
  compute: { kind: compute }
agents:
  counter: { spawnable_by: [staff], permissions: [{ allow: "compute:run:count-text", mode: auto }, { allow: "compute:run:hash" }] }
  other: {}
`;

beforeAll(async () => {
  [issuer, other] = [await startIssuer(), await startIssuer()];
  system = await startSystem({ charter: charter() });
  owner = system.as(system.owner);
});
afterAll(() => Promise.all([issuer.stop(), other.stop()]));

const ann = { email: 'ann@acme.test', groups: ['staff'] };
const like = async () => decodeJwt(await issuer.sign(ann));

test.each([
  ['expired', () => issuer.sign({ ...ann, iat: now() - 120, exp: now() - 60 }), 'has expired'],
  ['everlasting', () => issuer.sign({ ...ann, exp: undefined }), '"exp" claim'],
  ['post-dated', () => issuer.sign({ ...ann, iat: now() + 300 }), '"iat" claim'],
  ['wrong-audience', () => issuer.sign({ ...ann, aud: 'billing' }), 'another audience'],
  ['unmapped', () => issuer.sign({ email: 'zed@acme.test', groups: ['guests'] }), 'not a member'],
  ['unverified', () => issuer.sign({ email: 'louis@acme.test', email_verified: false }), 'not verified'],
  ['nameless', () => issuer.sign({ groups: ['staff'] }), 'no usable name'],
  ['look-alike', () => issuer.sign({ ...ann, email: '\u212Aim@acme.test' }), 'no usable name'],
  ['unknown-issuer', () => issuer.sign({ ...ann, iss: `${issuer.url}/else` }), 'its issuer'],
  ['wrongly signed', () => other.sign({ ...ann, iss: issuer.url }), 'has signed'],
  ['unsigned', async () => new UnsecuredJWT(await like()).encode(), 'has signed'],
  [
    'shared-secret',
    async () => new SignJWT(await like()).setProtectedHeader({ alg: 'HS256' }).sign(new Uint8Array(32)),
    'has signed',
  ],
  ['garbled', () => 'eyJh.b.c', 'not a JWT'],
  ['unmapped workload', () => other.sign({ sub: 'system:serviceaccount:jobs:else' }), 'no workload'],
  ['wrong-audience workload', () => other.sign({ sub: 'gitops', aud: 'billing' }), 'another audience'],
])('a token that is %s is refused', async (_, token, why) => {
  expect(await status(await token())).toMatchObject({
    status: 401,
    body: { detail: expect.stringContaining(why) },
  });
});

test('an issuer whose keys cannot be read lets nobody in', async () => {
  expect((await status(await other.sign({ iss: `${other.url}/nowhere` }))).status).toBe(503);
});

test("keys are fetched once, and the issuer's new key is taken up", async () => {
  await status(await issuer.sign(ann));
  issuer.calls.length = 0;
  expect((await status(await issuer.sign(ann))).status).toBe(200);
  expect(issuer.calls).toEqual([]);
  await issuer.rotate();
  await eventually(async () => (await status(await issuer.sign(ann))).status === 200);
});

test('groups grant tiers, and the record names each person', async () => {
  const [maker, manager] = [await person('ann', ['staff']), await person('Lee', ['staff', 'leads'])];
  expect((await (await person('LOUIS', [])).get('/v1/status')).body).toMatchObject({
    member: 'louis',
    tier: 'executive',
  });
  const session = await maker.spawn('counter');
  const { id, approval } = (await session.do('compute:hash', { text: 'a' })).body;
  expect((await maker.post(`/v1/queue/${approval}/approve`)).status).toBe(403);
  succeeded(await manager.post(`/v1/queue/${approval}/approve`));
  expect((await session.get(`/v1/actions/${id}?wait=30`)).body.state).toBe('done');

  const events = (await system.records()).map(({ data }) => JSON.parse(data));
  const last = (type) => events.findLast((event) => event.type === type);
  expect(last('action.authorised')).toMatchObject({ principal: 'member:ann@acme.test', actor: session.id });
  expect(last('approval.granted').principal).toBe('member:lee@acme.test');
});

test('leaving the group ends sessions, and an older token does not bring it back', async () => {
  const before = await person('bea', ['staff'], { iat: now() - 60 });
  const session = await before.spawn('counter');
  expect((await (await person('bea', [])).get('/v1/status')).status).toBe(401);
  expect([(await count(session)).status, (await before.get('/v1/status')).status]).toEqual([401, 401]);
});

test('removing a person ends their sessions for good, and refuses the tokens that they hold', async () => {
  const cy = await person('cy', ['staff']);
  const session = await cy.spawn('counter');
  expect((await count(session)).status).toBe(200);
  expect((await (await person('lee', ['leads'])).delete('/v1/members/cy@acme.test')).status).toBe(403);
  succeeded(await owner.delete('/v1/members/Cy@acme.test'));
  expect([(await count(session)).status, (await cy.get('/v1/status')).status]).toEqual([401, 401]);
  expect((await (await person('cy', ['staff'], { iat: now() + 2 })).get('/v1/status')).status).toBe(200);
  expect((await count(session)).status).toBe(401);
});

test('a workload spawns only the agents that it names, and the record says whom they act for', async () => {
  const nightly = system.as(await other.sign({ sub: 'system:serviceaccount:jobs:nightly' }));
  const session = await nightly.spawn('counter');
  succeeded(await count(session));
  const { data } = (await system.records()).findLast(({ type }) => type === 'action.authorised');
  expect(JSON.parse(data)).toMatchObject({ principal: 'workload:nightly', actor: session.id });
  await expect(nightly.spawn('other')).rejects.toThrow('403');
  expect((await nightly.post('/v1/charter', { files: { 'charter.yaml': charter() } })).status).toBe(403);
});

test('an apply-only workload applies with a token from a file, and does nothing else', async () => {
  const token = await other.sign({ sub: 'gitops' });
  const env = { CHARTER_URL: system.url, CHARTER_TOKEN_FILE: join(system.home, 'token') };
  const apply = () => system.cli(['apply', '--json'], { token: null, env });
  expect(await apply()).toMatchObject({ code: 1, stderr: expect.stringContaining('CHARTER_TOKEN_FILE') });
  writeFileSync(env.CHARTER_TOKEN_FILE, `\ufeff${token}\r\n`);
  writeFileSync(join(system.dir, 'charter.yaml'), `${charter()}# edited\n`);
  expect((await apply()).json).toMatchObject({ changed: true, by: 'workload:gitops' });
  await expect(system.as(token).spawn('counter')).rejects.toThrow('403');
  expect((await system.as(token).get('/v1/queue')).status).toBe(403);
});

test('login signs in by the device flow, and commands renew the token one at a time', async () => {
  const cli = (...args) => system.cli(args, { token: null });
  expect(await cli('login', system.url)).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('access_denied'),
  });

  // A token this short is always due for renewal.
  Object.assign(issuer, { person: ann, lifetime: 29 });
  expect(await cli('login', system.url, '--device')).toMatchObject({
    stdout: expect.stringContaining('as ann@acme.test (maker)'),
    stderr: expect.stringContaining('WDJB-MJHT'),
  });
  const saved = () => JSON.parse(readFileSync(join(system.home, '.config/charter/login.json'), 'utf8')).token;
  const first = saved();
  const both = await Promise.all([cli('status', '--json'), cli('status', '--json')]);
  expect(both.map(({ json }) => json?.member)).toEqual([ann.email, ann.email]);
  expect(saved()).not.toBe(first);

  issuer.forgetGrants();
  expect(await cli('status')).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('could not be renewed'),
  });
});
