import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { startIssuer } from '../support/issuer.ts';
import { startSystem, succeeded } from '../support/system.ts';

let issuer, charter, system, owner;

beforeAll(async () => {
  issuer = await startIssuer();
  charter = `org: acme
members: { louis: { tier: executive }, alice: { tier: manager } }
groups: { leads: { tier: manager } }
identity:
  oidc: { issuer: "${issuer.url}", audience: charter, client_id: console }
agents: { idler: {} }
`;
  system = await startSystem({ charter });
  owner = system.as(system.owner);
});
afterAll(() => issuer.stop());

const linkFor = async (client) => succeeded(await client.post('/v1/console', {})).url;

async function open(url, cookie = '') {
  const { headers } = await fetch(url, { redirect: 'manual', headers: { cookie } });
  const next = new URL(headers.get('location')!, url);
  const setCookie = headers.get('set-cookie') ?? '';
  const fragment = Object.fromEntries(new URLSearchParams(next.hash.slice(1)));
  return { next, setCookie, cookie: setCookie.split(';')[0], key: fragment.key, refused: fragment.refused };
}

const call = ({ cookie, key }, path = '/v1/status', method = 'GET') =>
  fetch(system.url + path, {
    method,
    headers: { ...(cookie && { cookie }), ...(key && { 'charter-key': key }) },
  });

test('a link signs one browser in, once, however many race for it', async () => {
  const { stdout } = await system.cli(['console']);
  const opened = await Promise.all([1, 2, 3, 4].map(() => open(stdout.trim())));
  const [browser, ...others] = opened.filter(({ key }) => key);
  expect(others).toEqual([]);
  expect(opened.filter(({ refused }) => refused?.includes('has been used'))).toHaveLength(3);
  expect(browser.setCookie).toMatch(/HttpOnly; SameSite=Strict/);
  expect(await (await call(browser)).text()).toContain('louis');
});

test("a link is no token, and a member's token is no link", async () => {
  const code = new URL(await linkFor(owner)).searchParams.get('code');
  expect((await system.as(code).get('/v1/status')).status).toBe(401);
  expect((await open(`${system.url}/sign-in?code=${system.owner}`)).refused).toContain('has been used');
  expect((await (await system.spawn('idler')).post('/v1/console', {})).status).toBe(403);
});

test('neither the cookie nor the key is enough alone', async () => {
  const { cookie, key } = await open(await linkFor(owner));
  for (const half of [{ cookie }, { key }, { cookie, key: 'chm_guess' }])
    expect((await call(half, '/v1/pause', 'POST')).status).toBe(401);
  expect((await system.as(cookie.split('=')[1]).get('/v1/status')).status).toBe(401);
  expect(succeeded(await owner.get('/v1/agents')).items).toMatchObject([{ paused: false }]);
});

test('a browser ends when it signs out or the token behind it is revoked, and cannot renew itself', async () => {
  const { id, token } = succeeded(await owner.post('/v1/tokens', { member: 'alice' }));
  const [first, second] = [
    await open(await linkFor(system.as(token))),
    await open(await linkFor(system.as(token))),
  ];
  expect((await call(first, '/v1/console', 'POST')).status).toBe(403);
  expect((await call(first, '/v1/token', 'DELETE')).status).toBe(200);
  expect([(await call(first)).status, (await call(second)).status]).toEqual([401, 200]);
  succeeded(await owner.delete(`/v1/tokens/${id}`));
  expect((await call(second)).status).toBe(401);
});

test('the identity provider signs in the browser that set out, and only a person with a tier', async () => {
  const setOut = async (person) => {
    issuer.person = person;
    const { next, cookie } = await open(`${system.url}/sign-in/provider`);
    return [(await open(next)).next, cookie];
  };
  const ann = { email: 'ann@acme.test', groups: ['leads'] };
  expect(await (await call(await open(...(await setOut(ann))))).text()).toContain('ann@acme.test');
  expect((await open((await setOut(ann))[0])).refused).toContain('did not begin in this browser');
  expect((await open(...(await setOut({ email: 'zed@acme.test' })))).refused).toContain('not a member');

  const browsers = [await open(...(await setOut(ann))), await open(await linkFor(owner))];
  succeeded(await system.apply(charter.replace(issuer.url, `${issuer.url}/another`)));
  expect([(await call(browsers[0])).status, (await call(browsers[1])).status]).toEqual([401, 200]);
});
