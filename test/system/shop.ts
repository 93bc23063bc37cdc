import { afterAll, beforeAll, beforeEach } from '@jest/globals';
import {
  startSystem,
  startUpstream,
  succeeded,
  type Client,
  type System,
  type SystemOptions,
  type Upstream,
} from '../support/system.ts';

export const SECRET = 'crm-secret-7Hq2/pL+x9Zw';

export const CLERK = [
  '{ allow: "crm:read:orders/*", mode: auto, delegatable: true }',
  '{ allow: "crm:lookup:*", mode: auto, delegatable: true }',
  '{ allow: "crm:note:*", mode: auto, delegatable: true }',
  '{ allow: "crm:note:prod/*", mode: approve }',
  '{ allow: "crm:send:*", mode: approve, delegatable: true }',
  '{ allow: "crm:refund:orders/*", mode: auto, when: "args.amount < 500" }',
  '{ allow: "crm:refund:orders/*", mode: approve, approvers: [alice] }',
  '{ deny: "crm:*:secret/*" }',
];

/** A small company with one HTTP integration. */
export function shop(url, { clerk = CLERK, top = '', members = '' } = {}) {
  return `org: acme
${top}
members:
  louis: { tier: executive }
  alice: { tier: manager }
  maria: { tier: manager }
  bob: { tier: maker, workspaces: [sales] }
  carol: { tier: auditor }
  sam: { tier: manager, workspaces: [support] }
  ${members}
integrations:
  crm:
    kind: http
    url: ${url}
    secret: crm-token
    actions:
      order: { request: "GET /orders/{order}", permission: "read:orders/{order}" }
      lookup: { request: "GET /people/{name}", permission: "lookup:{name}", price: 0.09 }
      dossier: { request: "GET /dossiers/{name}", permission: "lookup:{name}", price: 4.75 }
      note: { request: "POST /notes/{+path}", permission: "note:{+path}" }
      slow: { request: "POST /slow", permission: "note:slow", timeout: 500ms }
      purge: { request: "POST /purge/{what}", permission: "purge:{what}" }
      refund: { request: "POST /orders/{order}/refunds", permission: "refund:orders/{order}" }
      send:
        request: POST /messages/{to}
        permission: "send:{to}"
        input:
          type: object
          required: [to, text]
          properties: { to: { type: string }, text: { type: string }, copies: { type: integer, default: 1 }, priority: { type: integer } }
workspaces:
  sales:
    agents:
      clerk:
        spawnable_by: [bob]
        permissions: [${clerk.join(', ')}]
      reader:
        permissions: [{ allow: "crm:read:orders/*", mode: auto, delegatable: true }]
      writer:
        permissions: [{ allow: "crm:*:*", mode: auto }]
      cashier:
        permissions:
          - { allow: "crm:refund:orders/*", mode: auto, limit: { sum: args.amount, max: 2000, per: 24h } }
          - { allow: "crm:send:*", mode: auto, unless: "it is rude" }
          - { allow: "crm:purge:*", mode: approve, approvers: [session-owner] }
        spawnable_by: [bob]
      helper: {}
  support:
    agents:
      clerk:
        permissions: [{ allow: "crm:read:orders/*", mode: auto }]
`;
}

/** Runs the shop for one test file. Each test starts with a quiet upstream and the plain charter. */
export function useShop(options: Partial<SystemOptions> = {}) {
  const it = {
    /** The calls that reached the upstream in this test. */
    sent: () => it.crm.calls.map(({ method, url }) => `${method} ${url}`),
    change: async (changes) => succeeded(await it.system.apply(shop(it.crm.url, changes))),
    ended: async (id) => (await it.louis.get(`/v1/actions/${id}?wait=30`)).body,
    approve: (who, id) => who.post(`/v1/queue/${id}/approve`),
    queued: async () => (await it.louis.get('/v1/queue?all=true&limit=1000')).body.items,
    events: async () => (await it.system.records()).map(({ data }) => JSON.parse(data)),
  } as Shop;
  beforeAll(async () => {
    it.crm = await startUpstream();
    it.system = await startSystem({
      charter: shop(it.crm.url),
      env: { CHARTER_SECRET_CRM_TOKEN: SECRET },
      ...options,
    });
    it.louis = it.system.as(it.system.owner);
    for (const name of ['alice', 'maria', 'bob', 'carol', 'sam']) it[name] = await it.system.member(name);
  });
  beforeEach(async () => {
    it.crm.calls.length = 0;
    it.crm.respond = () => {};
    await it.change({});
  });
  afterAll(() => Promise.all([it.system?.stop(), it.crm?.stop()]));
  return it;
}

type Shop = Record<'louis' | 'alice' | 'maria' | 'bob' | 'carol' | 'sam', Client> &
  Record<'sent' | 'change' | 'ended' | 'approve' | 'queued' | 'events', CallableFunction> & {
    system: System;
    crm: Upstream;
  };
