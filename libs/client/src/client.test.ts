import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { createClient } from './index.ts';

let client, received, reply;
const server = createServer(async (request, response) => {
  received = {
    line: `${request.method} ${request.url}`,
    headers: request.headers,
    body: await text(request),
  };
  if (reply) response.writeHead(reply[0], { 'content-type': reply[1] }).end(reply[2]);
});

beforeAll(async () => {
  await once(server.listen(0, '127.0.0.1'), 'listening');
  client = createClient({
    url: `http://127.0.0.1:${server.address().port}/base/`,
    token: 't',
    workspace: 'w',
  });
});
afterAll(() => void server.close().closeAllConnections());

test('fields go to the path, the query, the headers and the body', async () => {
  reply = [200, 'application/json; charset=utf-8', '{}'];
  await client.why({ id: 'a/b?c', depth: 2 });
  expect(received).toMatchObject({
    line: 'GET /base/v1/why/a%2Fb%3Fc?depth=2',
    headers: { authorization: 'Bearer t', 'charter-workspace': 'w' },
    body: '',
  });
  await client.act({ action: 'a:b', args: { n: 'é' }, idempotencyKey: 'k' });
  expect(received).toMatchObject({
    line: 'POST /base/v1/actions',
    headers: { 'idempotency-key': 'k' },
    body: '{"action":"a:b","args":{"n":"é"}}',
  });
  await expect(client.approve({ id: '..' })).rejects.toThrow('not a usable id');
});

test('a denied action is a reply, and a problem is an error', async () => {
  reply = [403, 'application/json', '{"state":"denied"}'];
  expect(await client.act({ action: 'a:b' })).toEqual({ state: 'denied' });
  reply = [403, 'application/problem+json', '{"status":403,"code":"forbidden","detail":"No."}'];
  await expect(client.status()).rejects.toMatchObject({
    name: 'CharterError',
    code: 'forbidden',
    message: 'No.',
  });
});

test.each([
  [502, 'application/json', '{"message":"Bad gateway"}'],
  [200, 'text/html', '<p>Sign in</p>'],
  [200, 'application/json', '{"cut'],
  [302, 'text/plain', ''],
])('HTTP %d %s %s is never taken for an answer', async (...given) => {
  reply = given;
  await expect(client.status()).rejects.toMatchObject({ code: 'unexpected', status: given[0] });
});

test('a call can be abandoned', async () => {
  reply = undefined;
  const abandon = new AbortController();
  server.once('request', () => abandon.abort());
  await expect(client.wait({ id: 'x', wait: 60 }, abandon.signal)).rejects.toMatchObject({
    name: 'AbortError',
  });
});
