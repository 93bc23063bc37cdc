import { readFileSync } from 'node:fs';
import { afterAll, beforeAll } from '@jest/globals';
import { parse, stringify } from 'yaml';
import { startGitHub } from '../../libs/connectors/testing/github.ts';
import { startSystem, startUpstream, succeeded } from '../support/system.ts';
import { HOOK_SECRET, hooksOf } from '../support/webhooks.ts';

const example = (path) => readFileSync(`examples/pull-request-review/${path}`, 'utf8');

const OPS = `
agents:
  operator:
    permissions:
      - { allow: "infra:read:*", mode: auto, delegatable: true }
      - { allow: "infra:restart:*", mode: auto, delegatable: true }
      - { allow: "infra:deploy:*", mode: auto, assumes: deploys-healthy }
      - { allow: "harness:run:git/*", mode: approve }
  novice: { permissions: [] }
sources:
  github: { kind: github, secret: github-webhook, self: "charter[bot]" }
  slack: { kind: slack, secret: github-webhook }
  ops: { kind: cloudevents, secret: github-webhook }
metrics:
  failures: { on: ops.deploy, when: "!data.ok" }
assumptions:
  deploys-healthy:
    statement: Deployments do not keep failing
    tests: [{ on: ops.deploy, holds: "data.ok || metrics.failures < 2" }]
triggers:
  observe: { on: ops.observe, task: Look, authority: { execution: observe, attention: silent, priority_effect: none } }
  ask: { on: ops.ask, task: Ask, authority: { execution: ask, attention: interrupt, priority_effect: propose } }
  act: { on: ops.act, task: Act, authority: { execution: act, attention: inform, priority_effect: within_current_policy } }
  quiet: { on: ops.quiet, task: Act, authority: { execution: act, attention: silent } }
  single:
    { on: ops.single, when: "data.severity > 2", task: "Mend {service}", agent: operator, budget: 3, concurrency: 1,
      permissions: ["infra:restart:{service}"], authority: { execution: act } }
  chat: { on: slack.message, task: "Answer {event.text}" }
  reply: { on: github.issue_comment, task: Reply, loop_limit: 2 }
`;

/** The worked example as it ships, with a second workspace beside it. `change` edits that one. */
export function charterFor({ github, infra }, change = (_ops) => {}) {
  const charter = parse(example('charter.yaml'));
  const action = (verb, method) => ({
    request: `${method} /${verb}/{service}`,
    permission: `${verb}:{service}`,
  });
  charter.integrations.github.url = github.url;
  charter.integrations.infra = {
    kind: 'http',
    url: infra.url,
    actions: {
      read: action('read', 'GET'),
      restart: action('restart', 'POST'),
      deploy: action('deploy', 'POST'),
    },
  };
  Object.assign(charter.members, { alice: { tier: 'manager' }, bob: { tier: 'maker' } });
  change((charter.workspaces.ops = parse(OPS)));
  return { 'charter.yaml': stringify(charter), 'skills/review/SKILL.md': example('skills/review/SKILL.md') };
}

export function useOperations(options = {}) {
  const it = {
    list: async (path, client = it.owner) => succeeded(await client.get(`/v1/${path}`)).items,
    queued: async (about, client = it.owner) =>
      (await it.list('queue', client)).filter((item) => item.about === about),
    record: async (kind, statement, more = {}, client = it.owner) =>
      succeeded(await client.post('/v1/records', { kind, statement, ...more })).id,
    /** Sends a signal, and gives the work that it opened. */
    async open(type, data = {}) {
      const { id } = succeeded(await it.hooks.event('ops', type, data));
      return (await it.list('work')).find(({ signal }) => signal === id);
    },
    take: ({ id }) => it.owner.spawn('operator', { task: undefined, work: id }),
  };
  beforeAll(async () => {
    [it.github, it.infra] = await Promise.all([startGitHub(), startUpstream()]);
    const env = { CHARTER_SECRET_GITHUB_TOKEN: it.github.token, CHARTER_SECRET_GITHUB_WEBHOOK: HOOK_SECRET };
    it.system = await startSystem({ charter: charterFor(it), env, ...options });
    it.owner = it.system.as(it.system.owner, 'ops');
    it.alice = await it.system.member('alice', 'ops');
    it.bob = await it.system.member('bob', 'ops');
    it.hooks = hooksOf(it.system.url, 'ops');
  }, 120_000);
  afterAll(() => Promise.all([it.github.close(), it.infra.stop()]));
  return it;
}
