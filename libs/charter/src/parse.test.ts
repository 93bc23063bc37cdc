import { describe, expect, test } from '@jest/globals';
import { compileProfile, judge } from '@charter/permissions';
import { Ajv } from 'ajv';
import * as fc from 'fast-check';
import { parse } from 'yaml';
import { charterJsonSchema, formatFaults, parseCharter, starterFiles } from './index.ts';

const HEAD = `org: acme
members:
  louis: { tier: executive }
  alice: { tier: manager, slack: U1 }
  carol: { tier: auditor }
integrations:
  github: { kind: github, secret: github-token }
  crm:
    kind: http
    url: https://crm.example.com
    actions:
      refund: { request: "POST /orders/{order}/refunds", permission: "refund:orders/{order}" }
`;
/** The first rule is on line 16. */
const withRules = (...rules) =>
  `${HEAD}agents:\n  bot:\n    permissions:\n${rules.map((rule) => `      - ${rule}\n`).join('')}`;

function charterOf(text, others = {}) {
  const result = parseCharter({ 'charter.yaml': text, ...others });
  if (result.faults) throw new Error(formatFaults(result.faults));
  return result.charter;
}
const faultsOf = (text, others = {}) => parseCharter({ 'charter.yaml': text, ...others }).faults ?? [];
const rulesOf = (...rules) => charterOf(withRules(...rules)).workspaces.default.agents.bot.rules;
const decide = (rules, permission) =>
  judge([{ profile: compileProfile(rules) }], { permission, args: {}, now: 0 }).decision;

function expectFault(text, line, words, others = {}) {
  const faults = faultsOf(text, others);
  expect(formatFaults(faults)).toMatch(words);
  expect(faults.map((fault) => fault.line)).toEqual([line]);
}

describe('a good charter', () => {
  test('may name skills before any is written, and is held to them afterwards', () => {
    const text = `${HEAD}agents: { bot: { skills: [review] } }`;
    expect(faultsOf(text)).toEqual([]);
    const skills = { 'skills/pay/SKILL.md': '---\nname: pay\ndescription: How to pay\n---\nPay.\n' };
    expectFault(text, 13, /Write it in skills\/review\/SKILL.md/, skills);
  });

  test('the starter reads freely, asks to write and denies one note', () => {
    const files = starterFiles({ exampleServer: ['C:\\Program Files\\node', 'a "b", c'] });
    const { owner, workspaces } = charterOf(files['charter.yaml']);
    const { agents, integrations } = workspaces.default;
    expect(owner).toBe('owner');
    expect(integrations.notes.config.command).toEqual(['C:\\Program Files\\node', 'a "b", c']);
    const asked = ['list:notes', 'read:welcome', 'write:welcome', 'read:private', 'write:private'];
    const decisions = asked.map((permission) => decide(agents.assistant.rules, `notes:${permission}`));
    expect(decisions).toEqual(['auto', 'auto', 'approve', 'deny', 'deny']);
  });

  test.each([
    ['other agents', 'agents: { clerk: { permissions: [{ allow: "compute:run:*" }] } }'],
    ['an assistant without the notebook', 'agents: { assistant: {} }'],
    ['an agent named after a starter soul', 'workspaces: { ops: { agents: { critic: {}, auditors: {} } } }'],
    ['no agents', ''],
  ])("the rest of the starter fits a charter.yaml of one's own, with %s", (_, rest) => {
    const own = `org: acme\nmembers: { ada: { tier: executive } }\n${rest}`;
    const parsed = parseCharter({ ...starterFiles({ exampleServer: ['charter'] }), 'charter.yaml': own });
    expect(parsed.faults).toBeUndefined();
    expect(new Set(parsed.charter.tests.map(({ file }) => file))).toEqual(new Set(['tests/judgment.yaml']));
  });

  test('cases in charter.yaml are read, and a fault in one has its line', () => {
    const files = starterFiles({ exampleServer: ['charter'] });
    expect(parseCharter(files).charter.tests.filter(({ file }) => file === 'charter.yaml')).toHaveLength(5);
    const text = files['charter.yaml'].replace('agent: assistant', 'agent: asistant');
    const line = text.split('\n').findIndex((each) => each.includes('asistant')) + 1;
    expect(parseCharter({ ...files, 'charter.yaml': text }).faults).toMatchObject([
      { file: 'charter.yaml', line },
    ]);
  });

  test('the JSON Schema accepts the starter and refuses an unknown key', () => {
    const valid = new Ajv({ strict: false, validateFormats: false }).compile(charterJsonSchema());
    const starter = parse(starterFiles({ exampleServer: ['charter'] })['charter.yaml']);
    expect(valid(starter)).toBe(true);
    expect(valid({ ...starter, agnets: {} })).toBe(false);
  });

  test('a rule gets its defaults, roles, times and line', () => {
    const [plain, full] = rulesOf(
      '{ allow: "github:read:*" }',
      '{ allow: "crm:refund:orders/*", mode: auto, approvers: [alice, executive, session-owner], expires: 2027-06-30, limit: { sum: args.amount, max: 2000, per: 24h } }',
    );
    expect(plain).toEqual({
      id: expect.stringMatching(/^rul_\w{16}$/),
      pattern: 'github:read:*',
      mode: 'approve',
      delegatable: false,
      approvers: ['tier:manager', 'tier:executive'],
      source: 'charter.yaml:16',
    });
    expect(full).toMatchObject({
      approvers: ['member:alice', 'session-owner', 'tier:executive'],
      expiresAt: Date.UTC(2027, 5, 30),
      limit: { sum: 'args.amount', max: 2000, per: 86_400_000 },
    });
  });

  test('ids ignore line and order, and a limit keeps its total when its max changes', () => {
    const limited = (max) => `{ allow: "crm:refund:*", mode: auto, limit: { max: ${max}, per: 1d } }`;
    const [one, deny] = rulesOf(limited(5), '{ deny: "github:*" }');
    const [sameDeny, same, raised] = rulesOf('deny: github:*', limited(5), limited(5), limited(6));
    expect([same.id, sameDeny.id]).toEqual([one.id, deny.id]);
    expect(raised.id).not.toBe(one.id);
    expect(raised.limit.id).toBe(one.limit.id);
  });

  test('a deny holds however it spells a name that the service does not tell apart', () => {
    for (const integration of ['github', '*']) {
      const rules = rulesOf('{ allow: "*", mode: auto }', `{ deny: "${integration}:*:ACME/Payroll/*" }`);
      expect(decide(rules, 'github:read:acme/payroll/README.md')).toBe('deny');
    }
  });

  test("workspaces inherit the organisation's integrations, and the first written is the default", () => {
    const { workspaces, defaultWorkspace, members } = charterOf(
      `${HEAD}workspaces:\n  sales:\n    integrations: { pay: { kind: stripe, secret: pay } }\n  2027:\n`,
    );
    expect(defaultWorkspace).toBe('sales');
    expect(members.alice.workspaces).toEqual(['sales', '2027']);
    expect(workspaces.sales.integrations).toMatchObject({
      crm: { shared: true },
      pay: { shared: false },
      compute: {},
    });
    expect(workspaces['2027'].integrations.pay).toBeUndefined();
  });

  test('no permissions key means no profile, and an empty one means an empty profile', () => {
    const { agents } = charterOf(`${HEAD}agents:\n  free:\n  bound:\n    permissions:\n`).workspaces.default;
    expect(agents.free).toEqual({ skills: [], spawnableBy: [] });
    expect(agents.bound.rules).toEqual([]);
  });

  test('memory and compute need no integration, and anchors may be shared', () => {
    const text = `${HEAD}agents:
  one: &base
    permissions: [{ allow: "memory:*:project/*" }, { allow: "compute:run:*" }]
  two: { <<: *base, budget: 5 }`;
    const { one, two } = charterOf(text).workspaces.default.agents;
    expect(two.rules.map(({ pattern }) => pattern)).toEqual(['memory:*:project/*', 'compute:run:*']);
    expect(two.rules[0].id).not.toBe(one.rules[0].id);
  });

  test("an integration's digest follows the file that it names", () => {
    const text = `${HEAD}  pets: { kind: openapi, url: "https://pets.example.com", document: ./pets.json }\n`;
    const digest = (path) => {
      const document = JSON.stringify({
        openapi: '3.0.0',
        paths: { [path]: { get: { operationId: 'list' } } },
      });
      return charterOf(text, { 'pets.json': document }).workspaces.default.integrations.pets.digest;
    };
    expect(digest('/pets')).toBe(digest('/pets'));
    expect(digest('/pets')).not.toBe(digest('/admin'));
    expectFault(text, 13, /pets.json, which is not in the charter folder/);
  });

  test('groups, the identity provider and workloads are resolved', () => {
    const charter = charterOf(`org: acme
members: { louis: { tier: executive, email: Louis@Acme.com, groups: [oncall] } }
groups: { oncall: , Platform Leads: { tier: manager } }
identity: { oidc: { issuer: "https://id.acme.com", audience: charter, client_id: cli } }
workloads:
  ci: { issuer: kubernetes, jwks_url: "https://k.acme.com/keys", audience: charter, subject: ci, spawn: [bot] }
agents: { bot: { spawnable_by: [oncall, maker] } }`);
    expect(charter).toMatchObject({
      members: { louis: { email: 'louis@acme.com', groups: ['oncall'] } },
      groups: { oncall: { workspaces: ['default'] }, 'Platform Leads': { tier: 'manager' } },
      oidc: { clientId: 'cli', nameClaim: 'email', groupsClaim: 'groups' },
      workloads: { ci: { jwksUrl: 'https://k.acme.com/keys', spawn: ['bot'], apply: false } },
    });
    expect(charter.workspaces.default.agents.bot.spawnableBy).toEqual([
      'group:oncall',
      'tier:maker',
      'workload:ci',
    ]);
  });
});

describe('a fault names its line and what to do', () => {
  test.each([
    ['{ alow: "crm:refund:*" }', /Unknown key "alow".\n {2}Did you mean "allow"/],
    ['{ allow: "githb:read:*" }', /no integration "githb".\n {2}Did you mean "github"/],
    ['{ deny: "github:mrege:*" }', /verb "mrege".\n {2}Did you mean "merge"/],
    ['{ deny: "*:refnud:*" }', /Did you mean "refund"/],
    ['{ deny: "crm:refund:order/*" }', /never match.*\n {2}Did you mean "crm:refund:orders\/\*"/],
    ['{ allow: "memory:erase:*" }', /Use one of: read, write/],
    ['{ allow: "github:read" }', /such as github:read:\*/],
    ['{ deny: "github:read:acme/api-*" }', /whole part or path segment/],
    ['{ deny: "github:read:acme/**" }', /final \* covers everything/],
    ['{ allow: "*:read:ACME/Api/*" }', /lower case/],
    ['{ allow: "crm:*", mode: automatic }', /cannot be "automatic".\n {2}Use one of: auto, approve/],
    ['{ allow: "crm:*", delegatable: yes }', /must be true or false/],
    ['{ allow: "crm:*", when: "amount < 5" }', /Unknown variable: amount/],
    ['{ allow: "crm:*", when: "1 > 2" }', /always false/],
    ['{ allow: "crm:*", when: }', /"when" is empty/],
    ['{ allow: "crm:*", limit: { sum: "args.a > 1", max: 1, per: 1h } }', /gives bool/],
    ['{ allow: "crm:*", limit: { max: 1, per: 24 } }', /with its unit/],
    ['{ allow: "crm:*", limit: { mxa: 1, per: 1h } }', /Did you mean "max"/],
    ['{ allow: "crm:*", expires: 01/02/2027 }', /such as 2027-06-30/],
    ['{ allow: "crm:*", expires: 2027-02-30 }', /such as 2027-06-30/],
    ['{ allow: "crm:*", expires: "2027-06-30T17:00:00" }', /with its zone/],
    ['{ allow: "crm:*", approvers: [alcie] }', /Did you mean "alice"/],
    ['{ allow: "crm:*", approvers: [managers] }', /Did you mean "manager"/],
    ['{ allow: "crm:*", approvers: [constructor] }', /no member, group or tier/],
    ['{ allow: "crm:*", approvers: [carol] }', /auditor only reads/],
    ['{ allow: "crm:*", approvers: alice }', /must be a list/],
    ['{ allow: "crm:*", deny: "crm:*" }', /either "allow" or "deny"/],
    ['{ deny: "crm:*", unless: "it is urgent" }', /cannot have "unless"/],
    ['{ deny: "crm:*", expires: 2027-06-30 }', /deny cannot expire/],
    ['crm:refund:*', /Item 1 of "permissions" must be a set/],
    ['deny: *:read:x', /Put quotes round/],
    ['{ allow: "crm:*", when: !args.ok }', /Put quotes round/],
    ['{ allow: "crm:*", mode: auto, mode: approve }', /Merge the two/],
  ])('%s', (rule, words) => expectFault(withRules(rule), 16, words));

  test('an expiry that would uncover a looser rule', () => {
    const rules = ['{ allow: "github:*", mode: auto }', '{ allow: "github:merge:*", expires: 2027-06-30 }'];
    expectFault(withRules(...rules), 17, /github:\* \(charter.yaml:16\) would allow more/);
  });

  test.each([
    ['tier: executive', 'tier: maker', 2, /No member is an executive/],
    ['tier: manager', 'tier: Manager', 4, /Did you mean "manager"/],
    ['tier: auditor', 'tier: auditor, workspaces: [defualt]', 5, /Did you mean "default"/],
    ['tier: auditor', 'tier: auditor, groups: [ops]', 5, /no group "ops"/],
    ['tier: auditor', 'tier: auditor, slack: U1', 5, /collides with the slack of "alice"/],
    ['carol', 'Alice', 5, /collides with the member "alice"/],
    ['carol', 'manager', 5, /built-in role/],
    ['carol', 'carol smith', 5, /no spaces/],
    ['org: acme', '', 1, /"org" is missing/],
    ['kind: github', 'kind: gihtub', 7, /Did you mean "github"/],
    ['secret: github-token', 'secrte: github-token', 7, /Did you mean "secret"/],
    ['  github:', '  memory:', 7, /collides with the built-in "memory"/],
    ['  github:', '  git__hub:', 7, /single "-" or "_"/],
    ['kind: http', 'kind: http\n    secret: github_token', 8, /collides with the secret "github-token"/],
    ['    url', '\turl', 10, /Indent with spaces/],
    ['org: acme', 'org:\u00A0acme', 1, /Line 1 has a non-breaking space/],
    ['org: acme', '```yaml\norg: acme', 1, /Markdown/],
    ['acme', 'acm\uFFFD', 1, /Save the file as UTF-8/],
  ])('%s written as %j', (from, to, line, words) => expectFault(HEAD.replace(from, to), line, words));

  test.each([
    ['agents: { bot: { spawnable_by: [luois] } }', /Did you mean "louis"/],
    ['agents: { bot: , Bot: }', /collides/],
    ['agents: { bot: }\nworkspaces: { a: }', /Move them into a workspace/],
    ['workspaces: { a: { integrations: { crm: { kind: web } } } }', /collides with the organisation's/],
    ['identity: { oidc: { issuer: "http://id.acme.com", audience: a } }', /must use https/],
    [
      'workloads: { ci: { issuer: "https://k.io", audience: a, subject: s, spawn: [bot] } }',
      /no agent "bot"/,
    ],
    ['---\norg: other', /several documents/],
  ])('%s', (added, words) => expectFault(HEAD + added, 13, words));

  test('an approver from another workspace', () => {
    const text = `${HEAD.replace('slack: U1', 'workspaces: [a]')}workspaces:
  a:
  b: { agents: { bot: { permissions: [{ allow: "crm:*", approvers: [alice] }] } } }`;
    expectFault(text, 15, /not being in this workspace/);
  });

  test.each([
    ['../x.md', /not allowed/],
    ['/etc/x', /not allowed/],
    ['a\\b', /not allowed/],
    ['.env', /not allowed/],
    ['.git/config', /not allowed/],
    ['CHARTER.yaml', /only in letter case/],
    ['run.sh', /no part of a charter/],
    ['values.md', /Name it VALUES.md/],
    ['agents/bto/SOUL.md', /Did you mean agents\/bot/],
  ])('the file %s', (path, words) => expectFault(withRules(), 1, words, { [path]: '' }));

  test('names cannot steer the terminal', () => {
    expect(formatFaults(faultsOf(`${HEAD}"\\e[2J\\nx": 1`))).toContain('"\\u{1b}[2J\\u{a}x"');
  });
});

describe('bad input is refused, never thrown', () => {
  const doubling = Array.from({ length: 40 }, (_, n) => `k${n + 1}: &k${n + 1} [*k${n}, *k${n}]`).join('\n');
  test.each([
    ['nothing', '', /is empty/],
    ['a list', '- a', /must be a set/],
    ['aliases that multiply', `k0: &k0 [a]\n${doubling}`, /cannot be read/],
    ['an alias inside itself', 'a: &a [*a]', /too deep/],
    ['deep nesting', '['.repeat(20_000), /not valid YAML/],
    ['a huge file', '#'.repeat(5_000_000), /larger than 4 MiB/],
    ['__proto__', `${HEAD}agents: { __proto__: {} }`, /cannot be a key/],
  ])('%s', (_, text, words) => expect(formatFaults(faultsOf(text))).toMatch(words));

  test('any small edit gives a charter or faults on real lines', async () => {
    const text = withRules('{ allow: "crm:refund:*", when: "args.a < 5", limit: { max: 1, per: 1h } }');
    const insert = fc.string({ unit: fc.constantFrom(...'{}[]:,*&!"\n -a1'), maxLength: 3 });
    const edit = fc.property(fc.nat(text.length), fc.nat(30), insert, (at, cut, added) => {
      const edited = text.slice(0, at) + added + text.slice(at + cut);
      const { charter, faults = [] } = parseCharter({ 'charter.yaml': edited });
      expect(charter === undefined).toBe(faults.length > 0);
      for (const { line } of faults) expect(edited.split('\n')[line - 1]).toBeDefined();
    });
    await fc.assert(edit, { seed: 7, numRuns: 500 });
  });
});

test.each([
  ['colour codes', '1. **Be fair.** Always.\n\x1b[32m2. **Be kind.** Always.\x1b[0m\n'],
  ['never closed', '1. **Be fair.** Always.\n<!-- a note\n\n2. **Be kind.** Always.\n'],
])('what would hide a value is refused: %s', (cause, text) => {
  const files = { 'charter.yaml': 'org: acme\nmembers: { louis: { tier: executive } }', 'VALUES.md': text };
  expect(parseCharter(files)).toMatchObject({
    faults: [{ file: 'VALUES.md', line: 2, message: expect.stringContaining(cause) }],
  });
});
