import { afterAll, beforeAll } from '@jest/globals';
import { startScriptedModel, type ScriptedModel } from '../../libs/models/testing/scripted-model.ts';
import {
  eventually,
  startSystem,
  startUpstream,
  succeeded,
  type Client,
  type System,
  type Upstream,
} from '../support/system.ts';

const agents = {
  clerk: { permissions: [{ allow: 'crm:*:*', mode: 'auto', delegatable: true }] },
  cashier: { permissions: [{ allow: 'crm:*:*', mode: 'auto' }] },
  novice: { permissions: [{ allow: 'crm:*:*', mode: 'approve' }] },
  doubter: { permissions: [{ allow: 'crm:*:*', mode: 'auto', unless: 'it is odd' }] },
  reviewer: { tier: 'manager' },
};

/** One system in which each test has a workspace, and so a history, of its own. */
export function useSchool(workspaces: string[]) {
  const charter = (top = {}) =>
    JSON.stringify({
      org: 'acme',
      members: {
        louis: { tier: 'executive' },
        alice: { tier: 'manager' },
        bob: { tier: 'maker' },
        sam: { tier: 'manager', workspaces: [workspaces[0]] },
      },
      integrations: {
        crm: {
          kind: 'http',
          url: it.crm.url,
          actions: {
            order: { request: 'GET /orders/{order}', permission: 'read:orders/{order}' },
            refund: { request: 'POST /refunds', permission: 'refund:all' },
          },
        },
      },
      workspaces: Object.fromEntries(workspaces.map((name) => [name, { agents }])),
      ...top,
    });
  const tokens: Record<string, string> = {};

  const it = {
    system: undefined as unknown as System,
    crm: undefined as unknown as Upstream,
    model: undefined as unknown as ScriptedModel,
    named: (model: string) => ({ provider: 'openai-compatible', url: it.model.url, model }),
    files: async () => succeeded(await it.system.as(it.system.owner).get('/v1/charter')).files,
    /** Applies the current folder with other settings, and if given, other heuristics. */
    async change(top = {}, heuristics?: string) {
      const files = { ...(await it.files()), 'charter.yaml': charter(top) };
      succeeded(await it.system.apply(files));
      if (heuristics !== undefined)
        succeeded(await it.system.apply({ ...files, 'HEURISTICS.md': heuristics }));
    },
    in(workspace: string) {
      const [louis, alice, bob, sam] = ['louis', 'alice', 'bob', 'sam'].map((name) =>
        it.system.as(tokens[name], workspace),
      );
      const judge = async (about: string, ok: boolean, note?: string) =>
        succeeded(await alice.post('/v1/outcomes', { about, ok, note })).id;
      const proposals = async () => succeeded(await alice.get('/v1/proposals')).items;
      return {
        ...{ louis, alice, bob, sam, judge, proposals },
        /** One session that makes one refund. */
        async run(args: object, ok?: boolean, agent = 'clerk') {
          const session = await louis.spawn(agent);
          const { body } = await session.do('crm:refund', args);
          if (ok !== undefined) await judge(session.id, ok);
          return { session, ...body };
        },
        proposed: (words: string) =>
          eventually(async () => (await proposals()).find(({ summary }) => summary.includes(words)) ?? false),
        accept: (id: string, who: Client = alice) => who.post(`/v1/queue/${id}/approve`),
        learn: async (role: string) => succeeded(await alice.post('/v1/rounds', { role })).items,
        backtest: async (match: string) => succeeded(await bob.post('/v1/backtests', { match })),
        /** The findings of this workspace's post-mortems, once there are so many. */
        findings: (count: number) =>
          eventually(async () => {
            const events = (await it.system.records()).filter(({ type }) => type === 'postmortem.concluded');
            const found = events
              .map(({ data }) => JSON.parse(data))
              .filter((event) => event.workspace === workspace);
            return found.length >= count && found.map(({ facts }) => facts);
          }),
      };
    },
  };
  beforeAll(async () => {
    [it.crm, it.model] = await Promise.all([startUpstream(), startScriptedModel()]);
    it.system = await startSystem({ charter: { 'charter.yaml': charter(), 'HEURISTICS.md': NOTES } });
    tokens.louis = it.system.owner;
    for (const name of ['alice', 'bob', 'sam']) tokens[name] = (await it.system.member(name)).token!;
  });
  afterAll(() => Promise.all([it.system?.stop(), it.crm?.stop(), it.model?.stop()]));
  return it;
}

export const NOTES =
  '# What we have learnt\n\n<!-- Keep it short. -->\n\n* When a customer is upset, always apologise, because it helps.\n';

export const times = <T>(count: number, make: (index: number) => Promise<T>) =>
  Promise.all(Array.from({ length: count }, (_, index) => make(index)));
