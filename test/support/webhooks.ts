import { createHmac, randomUUID } from 'node:crypto';
import { sign } from '@octokit/webhooks-methods';
import { Client } from './client.ts';

export const HOOK_SECRET = 'a-shared-webhook-secret';

/** Sends deliveries to one workspace's sources, as their senders would. */
export function hooksOf(url: string, workspace = 'default') {
  const post = (source: string, body: unknown, headers: Record<string, string>) =>
    new Client(url).post(`/hooks/${workspace}/${source}`, body, headers);
  return {
    post,
    async github(
      event: string,
      payload: object,
      { id = randomUUID(), form = false, secret = HOOK_SECRET } = {},
    ) {
      const json = JSON.stringify(payload);
      const body = form ? String(new URLSearchParams({ payload: json })) : json;
      return post('github', body, {
        'content-type': form ? 'application/x-www-form-urlencoded' : 'application/json',
        'x-github-event': event,
        'x-github-delivery': id,
        'x-hub-signature-256': await sign(secret, body),
      });
    },
    slack(payload: object, { age = 0, secret = HOOK_SECRET, headers = {} } = {}) {
      const [body, sent] = [JSON.stringify(payload), String(Math.floor(Date.now() / 1000) - age)];
      const mac = createHmac('sha256', secret).update(`v0:${sent}:${body}`).digest('hex');
      return post('slack', body, {
        'x-slack-request-timestamp': sent,
        'x-slack-signature': `v0=${mac}`,
        ...headers,
      });
    },
    event: (source: string, type: string, data: object = {}, more: object = {}) =>
      post(source, cloudEvent(type, data, more), {
        authorization: `Bearer ${HOOK_SECRET}`,
        'content-type': 'application/cloudevents+json',
      }),
  };
}

export function cloudEvent(type: string, data: object = {}, more: object = {}) {
  return { specversion: '1.0', source: '/tests', id: randomUUID(), type, data, ...more };
}
