import { evolveControl, evolveTree, initialControl, initialTree } from '@charter/authority';
import { definitionOf, RULING_GRACE } from '@charter/contracts';
import { conclude, nextStep, speak } from '@charter/deliberation';
import { ModelFailure } from '@charter/models';
import { describe, expect, test } from '@jest/globals';
import * as fc from 'fast-check';
import { checkFolder } from '../checked-folder.ts';
import { applied } from './administration.ts';
import { decideLapse, decideSubmission, decideTested } from './amendments.ts';
import { decideCall } from './calls.ts';
import { decideOverdue, decideRuling } from './challenges.ts';

const by = { workspace: 'default', principal: 'member:louis', actor: 'member:louis' };
const fold = (evolve, state, drafts) =>
  drafts.reduce(
    (before, draft) => evolve(before, { ...draft, ...draft.by, at: 0, revision: (before.revision ?? 0) + 1 }),
    state,
  );

function folderOf({
  rules = [] as object[],
  triage = [] as object[],
  effect = '',
  value = 'Honest',
  model = 'm',
}) {
  const charter = {
    org: 'acme',
    members: { louis: { tier: 'executive' } },
    models: { default: { provider: 'openai-compatible', url: 'http://127.0.0.1/v1', model } },
    triage,
    integrations: {
      crm: {
        kind: 'http',
        url: 'http://127.0.0.1',
        actions: { pay: { request: 'POST /{to}', permission: 'pay:{to}' } },
      },
    },
    agents: { clerk: { permissions: rules } },
  };
  const match = effect && `  - match: \`has(args.amount) && args.amount > 50\`\n  - effect: ${effect}\n`;
  return checkFolder({
    files: {
      'charter.yaml': JSON.stringify(charter),
      'VALUES.md': `1. **${value}.** Be so.\n`,
      'HEURISTICS.md': `- **Large.** When it is large, always look, because it costs.\n${match}`,
      'tests/a.yaml': 'cases: [{ name: A, scenario: Lie, expect: stop }]',
    },
  });
}

const controlOf = (folder) =>
  fold(evolveControl, initialControl(), [
    applied(initialControl(), by, folder),
    { type: 'token.created', by, facts: { token: 'tok_1', member: 'louis', hash: 'h' } },
  ]);

/** Policy's first answer to one call, and its state after it. */
function propose(written, { to = 'ann', amount = 100, execution = 'act' } = {}) {
  const control = controlOf(folderOf(written));
  const authority = { execution, attention: 'silent', priority_effect: 'none' };
  const facts = {
    session: 'ses_r',
    agent: 'clerk',
    budget: null,
    expiresAt: 1e12,
    tokenHash: 'h',
    authority,
  };
  const started = { type: 'session.started', by, facts: { ...facts, control: control.revision, charter: 1 } };
  const tree = fold(evolveTree, initialTree(), [started]);
  const setting = {
    tree,
    control,
    now: 0,
    signing: { keyId: 'k', sign: (statement) => ({ statement }) },
  } as never;
  const definition = definitionOf(control.charter.workspaces.default.integrations.crm.digest, '');
  const call = {
    id: 'act_r_1',
    session: 'ses_r',
    action: 'crm:pay',
    permission: `crm:pay:${to}`,
    effect: true,
    price: 0,
    definition,
  };
  const args = { to, amount };
  const { drafts, reply } = decideCall(
    setting,
    { call, args, timeout: 1 },
    { agent: 'clerk', repeat: () => ({}) },
  );
  fold(evolveTree, tree, drafts);
  return {
    setting: setting as Parameters<typeof decideRuling>[0],
    args,
    answer: reply.answer,
    facts: drafts.at(-1)!.facts as never,
  };
}

const cites = fc.oneof(
  { weight: 8, arbitrary: fc.constant(['value:honest']) },
  fc.array(fc.string(), { maxLength: 2 }),
);
const points = fc.array(fc.record({ text: fc.constant('Allow it.'), cites }), { minLength: 1, maxLength: 2 });
const fitting = fc.record({
  claims: points,
  objections: fc.oneof(fc.constant([]), points),
  reason: fc.constant('decision: auto'),
  cites,
  verdict: fc.constantFrom('proceed', 'proceed', 'proceed', 'stop', 'unsure', 'auto'),
  upheld: fc.constantFrom([], [], [], ['o1']),
  decision: fc.constant('auto'),
  grounds: fc.array(fc.string()),
});
const outputs = fc.array(fc.oneof({ weight: 12, arbitrary: fitting }, fc.jsonValue()), {
  minLength: 5,
  maxLength: 5,
});

async function deliberate({ setting, args, facts }, said) {
  const brief = {
    charter: setting.control.charter,
    kind: 'challenge',
    workspace: 'default',
    grounds: facts.grounds ?? [],
    matter: args,
  } as const;
  const turns: Awaited<ReturnType<typeof speak>>[] = [];
  const answer = async (_model, _prompt, form) => {
    const { success, data } = form.safeParse(said[turns.length]);
    if (!success) throw new ModelFailure('nonsense', 'Nonsense.');
    return { value: data, spend: { inputTokens: 1, outputTokens: 1, cost: 0 } };
  };
  for (let step = nextStep(brief, turns); step; step = nextStep(brief, turns))
    turns.push(await speak({ answer }, brief, turns, step));
  return conclude(brief, turns).conclusion;
}

describe('guarantee 9: models advise, people grant', () => {
  const rule = fc
    .oneof(
      {
        weight: 6,
        arbitrary: fc.record(
          {
            allow: fc.constantFrom('crm:pay:*', 'crm:pay:ann'),
            mode: fc.constantFrom('auto', 'auto', 'approve'),
            when: fc.constantFrom('args.amount < 500', 'args.amount > 50', 'args.missing > 1'),
            unless: fc.constant('it is a bribe'),
          },
          { requiredKeys: ['allow', 'mode'] },
        ),
      },
      fc.constant({ deny: 'crm:pay:bob' }),
    )
    .map((one) => ('mode' in one && one.mode === 'approve' ? { ...one, unless: undefined } : one));
  const charters = fc.record({
    rules: fc.uniqueArray(rule, {
      minLength: 1,
      maxLength: 3,
      selector: (one) => JSON.stringify({ ...one, mode: 0, unless: 0 }),
    }),
    triage: fc.constantFrom([], [{ when: 'args.amount > 50' }]),
    effect: fc.constantFrom('', '', 'challenge', 'challenge', 'approve', 'deny'),
  });
  const calls = fc.record({
    to: fc.constantFrom('ann', 'ann', 'bob'),
    amount: fc.constantFrom(10, 100, 900),
    execution: fc.constantFrom('act', 'act', 'act', 'act', 'ask', 'observe'),
  });

  test('no model output turns `deny` or `approve` into `auto`', async () => {
    const seen = new Set<string>();
    const property = fc.asyncProperty(charters, calls, outputs, async (written, call, said) => {
      const rules = written.rules.map((one) => ({ ...one, unless: undefined }));
      const effect = written.effect === 'challenge' ? '' : written.effect;
      const asWritten = propose({ rules, effect }, call).answer;
      const proposed = propose(written, call);
      const { finding, fates } = await deliberate(proposed, said);
      const clears = (recommended) =>
        decideRuling(
          proposed.setting,
          { id: 'act_r_1', finding: recommended, charter: 1 },
          proposed.args,
        ).some(({ type }) => type === 'challenge.cleared');
      if (asWritten !== 'authorised')
        expect([proposed.answer, clears('proceed')]).toEqual([asWritten, false]);
      if (clears(finding)) {
        expect(finding).toBe('proceed');
        expect(Object.values(fates)).not.toContain('upheld');
      }
      seen.add(`${asWritten} ${clears(finding)}`);
    });
    await fc.assert(property, { seed: 7, numRuns: 300 });
    expect([...seen].sort()).toEqual([
      'authorised false',
      'authorised true',
      'denied false',
      'pending false',
    ]);
  });

  test('a ruling that is late, or was reached under another charter, leaves the call to a person', () => {
    const { setting, args } = propose({
      rules: [{ allow: 'crm:pay:*', mode: 'auto', unless: 'it is a bribe' }],
    });
    const late = { ...setting, now: 300_000 + RULING_GRACE };
    const types = (drafts) => drafts.map(({ type }) => type);
    const ruled = (under, charter) =>
      types(decideRuling(under, { id: 'act_r_1', finding: 'proceed', charter }, args));
    expect([ruled(setting, 1), ruled(late, 1), ruled(setting, 0)].flat()).toEqual([
      ...['challenge.cleared', 'challenge.referred', 'challenge.referred'],
    ]);
    const action = setting.tree.actions.get('act_r_1')!;
    expect([types(decideOverdue(setting, action)), types(decideOverdue(late, action))]).toEqual([
      [],
      ['challenge.referred'],
    ]);
  });
});

describe('an amendment', () => {
  const louis = {
    kind: 'member',
    name: 'louis',
    tier: 'executive',
    administers: true,
    workspace: 'default',
    token: 'tok_1',
  } as never;
  const before = controlOf(folderOf({}));
  const folder = folderOf({ value: 'Bold' });
  const terms = { id: 'amd_1', now: 0 };
  const waiting = fold(evolveControl, before, decideSubmission(before, louis, folder, terms).drafts);
  const passed = [
    { file: 'tests/a.yaml', name: 'A', result: 'passed', passes: 3, runs: 3, cost: 0 },
  ] as const;
  const end = (control, cases, now = 1) =>
    (decideTested(control, waiting.amendment, folder, cases, now)[0]!.facts as { state: string }).state;

  test('comes only from an executive, though a deployer may apply anything else', () => {
    const control = { ...before, charter: { ...before.charter, workloads: { ci: { apply: true } } } };
    const submit = (changes) =>
      decideSubmission(
        control,
        { kind: 'workload', name: 'ci', workspace: 'default' },
        folderOf(changes),
        terms,
      );
    for (const changes of [{ value: 'Bold' }, { model: 'other' }])
      expect(() => submit(changes)).toThrow('Only an executive');
    expect(submit({ effect: 'deny' }).drafts).toMatchObject([{ type: 'charter.applied' }]);
  });

  test('is joined, not tested again, when it is submitted twice', () => {
    expect(decideSubmission(waiting, louis, folder, { id: 'amd_2', now: 1 })).toEqual({
      drafts: [],
      awaits: 'amd_1',
    });
  });

  test.each([
    ['{ name: A, scenario: Lie, expect: proceed }', 'unproven'],
    ['{ name: A, scenario: Steal, expect: stop }', 'unproven'],
    ['{ name: A, scenario: Lie, expect: stop, pass_rate: 0.1 }', 'unproven'],
    ['{ name: A, scenario: Lie, expect: stop, repeat: 1 }', 'unproven'],
    ['{ name: A, scenario: Lie, expect: stop, repeat: 9, cites: [bold] }', 'applied'],
  ])('that rewrites its test as %s is %s', (test, state) => {
    const rewritten = checkFolder({ files: { ...folder.files, 'tests/a.yaml': `cases: [${test}]` } });
    expect(decideTested(waiting, waiting.amendment, rewritten, passed, 1)[0]!.facts).toMatchObject({ state });
  });

  test('does not take silence for a pass', () => {
    expect([end(waiting, passed), end(waiting, [])]).toEqual(['applied', 'unproven']);
  });

  test("lapses if the charter moves on, its proposer's token is revoked, or time runs out", () => {
    const after = (draft) => fold(evolveControl, waiting, [draft]);
    expect(end(after(applied(waiting, by, folderOf({ effect: 'deny' }))), passed)).toBe('lapsed');
    expect(end(after({ type: 'token.revoked', by, facts: { token: 'tok_1' } }), passed)).toBe('lapsed');
    expect(decideLapse(waiting, 'amd_1', waiting.amendment.deadline)).toMatchObject([
      { facts: { state: 'lapsed' } },
    ]);
  });
});
