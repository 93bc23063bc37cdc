import { describe, expect, test } from '@jest/globals';
import {
  checkNaming,
  compileFilter,
  compileProfile,
  DEFAULT_APPROVERS,
  forbids,
  held,
  judge,
  looseningExpiries,
  parsePattern,
  parsePermission,
  reach,
  requestApprovers,
} from './index.ts';

const rule = (mode) => (pattern, rest) => ({
  id: `${mode} ${pattern} ${JSON.stringify(rest)}`,
  pattern,
  mode,
  delegatable: false,
  approvers: [...DEFAULT_APPROVERS],
  ...rest,
});
const [auto, approve, deny] = ['auto', 'approve', 'deny'].map(rule);
const passed = { delegatable: true };
const root = (...rules) => ({ profile: compileProfile(rules) });
const child = (names, ...rules) => ({
  filter: compileFilter(names),
  ...(rules.length > 0 && root(...rules)),
});
const verdict = (chain, permission, args = {}) => judge([chain].flat(), { permission, args, now: 100 });
const decide = (...question) => verdict(...question).decision;

describe('patterns', () => {
  test.each([
    ['g:read:acme/api/*', 'g:read:acme/api/pulls/1', 'auto'],
    ['g:read:acme/api/*', 'g:read:acme/api-private/x', 'deny'],
    ['g:read:acme/api/*', 'g:read:acme/api', 'deny'],
    ['g:read:acme/api/*', 'g:read:acme/api/', 'deny'],
    ['g:read:acme/api/*', 'g:read:acme/api/../../admin', 'deny'],
    ['g:read:*/readme', 'g:read:a/b/readme', 'deny'],
    ['g:read:acme/api', 'g:read:acme/*', 'deny'],
    ['g:read:acme/api', 'g:*:acme/api', 'deny'],
    ['g:read:acme/*', 'g:read:acme/*', 'auto'],
    ['g:*', 'g:read:a:b/c', 'auto'],
    ['g:read:a/*', 'g:read:a:b', 'deny'],
    ['f:read:/srv/*', 'f:read:srv/a', 'auto'],
    ['f:read:*', 'f:read:/', 'auto'],
  ])('%s against %s is %s', (pattern, permission, expected) => {
    expect(decide(root(auto(pattern)), permission)).toBe(expected);
  });

  test.each(['secrets', 'secrets/', 'secrets/a/b', '/secrets//a'])(
    'a deny on secrets/* covers %s',
    (path) => {
      expect(decide(root(auto(`g:read:${path}`), deny('g:*:secrets/*')), `g:read:${path}`)).toBe('deny');
    },
  );

  test.each([
    '',
    'g',
    'g:read',
    'g:read:',
    ':read:a',
    'g: read:a',
    'g:read:a*',
    'g:read:**',
    'g:read:a/../b',
    'g:read:a\n',
  ])('%j is no pattern', (text) =>
    expect(() => parsePattern(text)).toThrow(expect.objectContaining({ code: 'invalid' })),
  );

  test('a permission may hold a star, but needs all three parts', () => {
    expect(parsePermission('sh:run:ls *.md')).toEqual(['sh', 'run', 'ls *.md']);
    expect(() => parsePermission('g:*')).toThrow(/integration:verb:resource/);
  });
});

describe('rules', () => {
  test('the narrower rule decides, and the stricter where neither is narrower', () => {
    const profile = root(approve('g:*:a/*'), auto('g:*:a/docs/*'), auto('g:read:*'));
    expect(verdict(profile, 'g:write:a/docs/x')).toMatchObject({
      decision: 'auto',
      rule: { pattern: 'g:*:a/docs/*' },
    });
    expect(decide(profile, 'g:read:a/x')).toBe('approve');
  });

  test.each([{}, { amount: '900' }, { amount: '9' }, { amount: 900 }])(
    'amount < 500 is never auto for %j',
    (args) => {
      const small = auto('crm:refund:*', { when: 'args.amount < 500' });
      expect(decide(root(small), 'crm:refund:1', args)).toBe('deny');
      expect(decide(root(small, approve('crm:refund:*')), 'crm:refund:1', args)).toBe('approve');
      expect(verdict(root(small), 'crm:refund:1', args).reason).not.toContain('900');
    },
  );

  test('a deny whose condition cannot be evaluated denies', () => {
    const profile = root(auto('*'), deny('crm:*', { when: 'args.amount == 900' }));
    const decisions = [{}, { amount: '900' }, { amount: 1 }].map((args) =>
      decide(profile, 'crm:refund:1', args),
    );
    expect(decisions).toEqual(['deny', 'deny', 'auto']);
    expect(forbids([profile], 'crm:refund:1', 0)).toBe(true);
    expect(forbids([profile], 'crm:refund:1', 0, { amount: 1 })).toBe(false);
  });

  test('a conditional approve guards even a narrower auto, and asks when in doubt', () => {
    const profile = root(auto('crm:refund:1'), approve('*', { when: 'args.amount >= 500' }));
    const decisions = [{}, { amount: 500 }, { amount: 1 }].map((args) =>
      decide(profile, 'crm:refund:1', args),
    );
    expect(decisions).toEqual(['approve', 'approve', 'auto']);
  });

  test('a condition that does not parse is doubt', () => {
    expect(decide(root(auto('*'), deny('*', { when: '(' })), 'a:b:c')).toBe('deny');
  });

  test('a rule ends at the moment that it expires', () => {
    expect(decide(root(auto('*', { expiresAt: 101 })), 'a:b:c')).toBe('auto');
    expect(verdict(root(auto('*', { expiresAt: 100 })), 'a:b:c').reason).toMatch(/has expired/);
  });

  test('guards and attention apply from a rule that was set aside', () => {
    const wide = auto('crm:*', {
      unless: 'a bribe',
      attention: 'inform',
      limit: { id: 'l', max: 3, per: 1 },
    });
    expect(verdict(root(wide, auto('crm:refund:*')), 'crm:refund:1')).toMatchObject({
      decision: 'auto',
      unless: [wide],
      limits: [{ rule: wide, amount: 1 }],
      attention: 'inform',
    });
  });

  const limited = (max) => auto('crm:*', { ...passed, limit: { id: 'l', sum: 'args.amount', max, per: 1 } });

  test('a limit counts a call once, against the lowest max', () => {
    const chain = [root(limited(9_000), limited(2_000)), child(['*'], limited(9_000))];
    expect(verdict(chain, 'crm:refund:1', { amount: 499 }).limits).toMatchObject([
      { amount: 499, limit: { max: 2_000 } },
    ]);
  });

  test.each([undefined, '5', -1, Infinity, NaN, null])(
    'a limit that cannot count %s asks a person',
    (amount) => {
      expect(decide(root(limited(2_000)), 'crm:refund:1', { amount })).toBe('approve');
    },
  );

  test('an expiry loosens only if it uncovers something', () => {
    const ending = { expiresAt: 5 };
    const count = (...rules) => looseningExpiries(rules).length;
    const capped = auto('g:w:a/b', { ...ending, limit: { id: 'l', max: 1, per: 1 } });
    expect(count(approve('g:w:*', ending), auto('g:r:*'))).toBe(0);
    expect(count(auto('g:w:*', ending), approve('g:*'))).toBe(0);
    expect(count(approve('g:w:*', ending), auto('g:*', ending))).toBe(0);
    expect(count(capped, approve('g:w:a/*'), auto('g:*'))).toBe(0);
    expect(count(capped, auto('g:*'))).toBe(1);
    expect(count(approve('g:w:*', { ...ending, approvers: ['member:a'] }), approve('g:*'))).toBe(1);
  });
});

describe('delegation', () => {
  test('a child of a read-only parent cannot write', () => {
    const chain = [root(auto('g:read:*', passed)), child(['g:*'], auto('g:*'))];
    expect([decide(chain, 'g:read:a'), decide(chain, 'g:write:a')]).toEqual(['auto', 'deny']);
  });

  test('a child has only what was named and is delegatable', () => {
    const parent = root(auto('g:read:*', passed), auto('g:write:*'));
    expect(decide([parent, {}], 'g:read:a')).toBe('deny');
    expect(decide([parent, child(['g:read:b'])], 'g:read:a')).toBe('deny');
    expect(verdict([parent, child(['*'])], 'g:write:a').reason).toMatch(/not delegatable/);
  });

  test('approve stays approve, and needs the approvers of every link', () => {
    const chain = [
      root(approve('g:*', { ...passed, approvers: ['member:a'] })),
      child(['g:*'], approve('g:*', { approvers: ['group:b'] })),
    ];
    expect(verdict(chain, 'g:w:a')).toMatchObject({
      decision: 'approve',
      approvers: [['member:a'], ['group:b']],
    });
    expect(decide([chain[0], child(['g:*'], auto('g:*'))], 'g:w:a')).toBe('approve');
  });

  test('a rule that is not delegatable restricts a child, and lifts nothing for it', () => {
    const parent = root(auto('g:w:repo/*', passed), approve('g:w:repo/prod/*'), auto('g:w:repo/prod/docs/*'));
    const chain = [parent, child(['g:w:repo/*'])];
    const decisions = ['dev/x', 'prod/x', 'prod/docs/x'].map((path) => decide(chain, `g:w:repo/${path}`));
    expect(decisions).toEqual(['auto', 'approve', 'approve']);
  });

  test('naming what cannot be passed on says why', () => {
    const chain = [root(auto('g:read:a/*', passed), auto('g:write:*'), deny('g:*:a/keys/*'))];
    const why = (pattern, delegating = true) => checkNaming(chain, pattern, 0, { delegating });
    expect([why('g:*'), why('g:write:a', false)]).toEqual([undefined, undefined]);
    expect(why('g:write:a')).toMatch(/not as delegatable/);
    expect(why('g:read:b/*')).toMatch(/holds nothing/);
    expect(why('g:read:a/keys/*')).toMatch(/denied by/);
    const reaches = ['g:read:*', 'g:read:a/keys', 'g:merge:*'].map((pattern) => reach(chain, pattern, 0));
    expect(reaches).toEqual(['possible', 'forbidden', 'unmatched']);
  });

  test('the display shows what a child really holds', () => {
    const parent = root(
      auto('g:read:*', passed),
      approve('g:write:*', passed),
      auto('g:merge:*'),
      deny('g:*:a/keys/*'),
    );
    const lines = (chain) =>
      held(chain, 0).map(({ pattern, mode, delegatable }) => [pattern, mode, delegatable]);
    expect(lines([parent])).toHaveLength(4);
    expect(lines([parent, child(['g:*:a/*'], auto('g:*'))])).toEqual([
      ['g:*:a/keys/*', 'deny', false],
      ['g:read:a/*', 'auto', false],
      ['g:write:a/*', 'approve', false],
    ]);
    expect(lines([parent, child(['g:read:b'])])).toContainEqual(['g:read:b', 'auto', true]);
  });
});

describe('an approved request', () => {
  const request = auto('g:write:a/*');
  const granting = (link) => ({ ...link, granted: [request] });

  test('gives what the profile or the filter left out, and names itself', () => {
    expect(verdict(granting(root()), 'g:write:a/x')).toMatchObject({ decision: 'auto', rule: request });
    expect(verdict([root(auto('*', passed)), granting({})], 'g:write:a/x').rule).toBe(request);
    expect(decide(granting(root(approve('g:*'))), 'g:write:a/x')).toBe('auto');
  });

  test.each([
    ['a deny', [granting(root(deny('g:*')))], 'deny'],
    ['a narrower approve', [granting(root(approve('g:write:a/x')))], 'approve'],
    ['a conditional approve', [granting(root(approve('g:*', { when: 'args.n > 1' })))], 'approve'],
    ["a parent's approve", [root(approve('*', passed)), granting({})], 'approve'],
    ["a parent's silence", [root(), granting({})], 'deny'],
    ['the silence that a child meets', [granting(root()), child(['*'])], 'deny'],
  ])('does not override %s', (_, chain, expected) => expect(decide(chain, 'g:write:a/x')).toBe(expected));

  test('needs the approvers of the rule that it stands in for', () => {
    const chain = [root(approve('g:write:*', { approvers: ['member:a'] }), deny('g:*:keys/*'))];
    expect(requestApprovers(chain, 'g:write:a/*', 0)).toEqual({
      approvers: [DEFAULT_APPROVERS, ['member:a']],
    });
    expect(requestApprovers(chain, 'g:read:keys/*', 0).refused).toMatch(/never overrides a deny/);
    expect(requestApprovers([...chain, {}], 'g:write:a', 0).refused).toMatch(/never overrides a parent/);
  });
});
