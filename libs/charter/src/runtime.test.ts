import { expect, test } from '@jest/globals';
import { parseCharter } from './parse.ts';

const HEAD = `org: acme
members: { louis: { tier: executive } }
integrations: { github: { kind: github, secret: github-token } }
`;
const SOURCES = 'sources: { github: { kind: github, secret: hook } }\n';
const trigger = (keys) => `${SOURCES}triggers: { review: { on: github.push, task: Look, ${keys} } }`;
const parse = (text) => parseCharter({ 'charter.yaml': HEAD + text });

test('a trigger that says nothing of its authority must ask', () => {
  expect(parse(trigger('')).charter.workspaces.default.triggers.review.authority).toEqual({
    execution: 'ask',
    attention: 'inform',
    priority_effect: 'none',
  });
});

test.each([
  [`${SOURCES}triggers: { review: { on: githb.push, task: Look } }`, 'Did you mean "github"'],
  [trigger('when: "args.draft"'), 'It can read data, signal'],
  [trigger('agent: nobody'), 'no agent "nobody"'],
  [trigger('subject: "{number}"'), 'starts with a namespace'],
  [trigger('permissions: ["github:{action}:acme/*"]'), 'not its integration or verb'],
  [trigger('permissions: ["gitlab:read:{repo}"]'), 'can never match'],
  ['sources: { daily: { kind: schedule, cron: "61 * * * *" } }', 'cannot be read'],
  ['sources: { daily: { kind: schedule, cron: "0 9 * * *", timezone: Mars/Base } }', 'cannot be read'],
  ['sources: { hook: { kind: github, secret: GITHUB_TOKEN } }', 'one variable'],
  [`${SOURCES}signals: { github.push: { schemas: { 1: { type: objekt } } } }`, 'cannot be used'],
  [`${SOURCES}metrics: { pushes: { on: github.push, value: '"many"' } }`, 'int or double'],
  ['agents: { bot: { permissions: [{ allow: "github:*", assumes: calm }] } }', 'assumption "calm"'],
  [`${SOURCES}workspaces: { main: {} }`, 'no top-level "sources"'],
])('%s is a fault', (text, cause) => {
  const { faults } = parse(text);
  expect(faults.map((fault) => Object.values(fault).join(' '))).toEqual([expect.stringContaining(cause)]);
});
