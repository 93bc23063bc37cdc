import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { LocalBus } from '@charter/bus';
import { byService, definitionOf, policy } from '@charter/contracts';
import { Journal } from '@charter/event-log';
import { openEventStore } from '@charter/event-log/stores';
import { afterAll, expect, jest, test } from '@jest/globals';
import { Authoriser } from './authoriser.ts';
import { checkFolder } from './checked-folder.ts';
import { ControlLog } from './control-log.ts';
import { applied } from './rules/administration.ts';
import { Trees } from './trees.ts';

const CHARTER = `org: acme
members: { louis: { tier: executive } }
integrations:
  crm: { kind: http, url: "http://127.0.0.1", actions: { pay: { request: "POST /{to}", permission: "pay:{to}" } } }
agents:
  clerk: { permissions: [{ allow: "crm:pay:*", mode: auto }] }
`;
const by = { ...byService('policy', 'default'), principal: 'member:louis' };
const dir = mkdtempSync(join(tmpdir(), 'charter-authoriser-'));
const store = await openEventStore(`sqlite:${join(dir, 'log.db')}`);
afterAll(() => store.close().then(() => rmSync(dir, { recursive: true })));

test('guarantee 6: a pause that another replica acknowledges between a decision and its append voids it', async () => {
  const journal = new Journal(store, { ensure: async () => Buffer.alloc(32) });
  const snapshots = { load: async () => undefined };
  const [control, otherReplica] = [new ControlLog(journal, snapshots), new ControlLog(journal, snapshots)];
  const trees = new Trees(journal, snapshots, control, { keyId: 'k', sign: (statement) => ({ statement }) });
  const bus = new LocalBus();
  new Authoriser(bus, control, trees).onModuleInit();

  const folder = checkFolder({ files: { 'charter.yaml': CHARTER } });
  const { revision } = await control.change((state) => [applied(state, by, folder)]);
  const authority = { execution: 'act', attention: 'silent', priority_effect: 'none' };
  const session = {
    session: 'ses_r',
    agent: 'clerk',
    budget: null,
    expiresAt: Date.now() + 60_000,
    authority,
  };
  await trees.run('ses_r', (turn) =>
    turn.record([{ type: 'session.started', by, facts: { ...session, control: revision, charter: 1 } }]),
  );
  const definition = definitionOf(folder.charter.workspaces.default.integrations.crm.digest, '');
  const call = {
    session: 'ses_r',
    action: 'crm:pay',
    permission: 'crm:pay:ann',
    effect: true,
    price: 0,
    definition,
  };
  const answerTo = async (id) =>
    (await bus.call(policy.authorise, { call: { ...call, id }, args: {}, timeout: 1_000 })).answer;
  expect(await answerTo('act_r_1')).toBe('authorised');

  jest.spyOn(store, 'append').mockImplementationOnce(async (records) => {
    await otherReplica.change(() => [{ type: 'pause.set', by, facts: {} }]);
    return store.append(records);
  });
  expect(await answerTo('act_r_2')).toBe('denied');
  const types = (await store.read('session-r', 0, 100)).map(({ type }) => type);
  expect(types.slice(-3)).toEqual(['action.authorised', 'action.voided', 'action.denied']);
});
