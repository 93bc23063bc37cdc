import { verbs } from '@charter/contracts';
import { expect, test } from '@jest/globals';
import { Command } from 'commander';
import { buildProgram } from '../program.ts';
import { addArgument, addOption } from './fields.ts';
import { describeVerb } from './spec.ts';

const quiet = { writeErr() {} };

function inputOf(verb, words) {
  const { fields, positional } = describeVerb('status', verb);
  const command = new Command().exitOverride().configureOutput(quiet);
  const readers = fields.map((field) => [
    field.name,
    (positional.includes(field.name) ? addArgument : addOption)(command, field),
  ]);
  command.parse(words, { from: 'user' });
  return Object.fromEntries(readers.map(([name, read]) => [name, read()]));
}

test('a verb’s fields become arguments and typed options', () => {
  const words = ['bot', '--task', '7', '--permission', 'a:b:*', '--permission', 'c:d:*', '--budget', '2.50'];
  expect(inputOf(verbs.spawn, words)).toEqual({
    agent: 'bot',
    task: '7',
    permissions: ['a:b:*', 'c:d:*'],
    budget: 2.5,
  });
  expect(inputOf(verbs.can, ['a:b:c', '--args', '{"n":1}'])).toEqual({ permission: 'a:b:c', args: { n: 1 } });
  expect(inputOf(verbs.resolve, ['x', '--not-done'])).toEqual({ id: 'x', done: false });
  expect(inputOf(verbs.queue, ['--all'])).toEqual({ all: true });
});

test.each([
  ['request', ['a:b:c'], 'required option'],
  ['spawn', ['bot', '--task', 'x', '--budget', ''], 'must be a number'],
  ['spawn', ['bot', '--task', 'x', '--budget', '1', '--budget', '2'], 'only once'],
  ['resolve', ['x'], 'either --done or --not-done'],
  ['resolve', ['x', '--done', '--not-done'], 'cannot be used with'],
  ['actions', ['--state', 'lost'], 'Allowed choices'],
])('%s %j is wrong usage', (key, words, message) => {
  expect(() => inputOf(verbs[key], words)).toThrow(message);
});

const examples = Object.values(verbs).flatMap(({ name, examples }) => examples.map((line) => [line, name]));

test.each(examples)('the example `%s` is accepted', async (line, name) => {
  const words = line
    .replace(/ [<>|] [^']*$/, '')
    .match(/"[^"]*"|'[^']*'|\S+/g)
    .map((word) => word.replace(/^(["'])(.*)\1$/, '$2'));
  const program = await buildProgram(words[1]);
  const command = name
    .split(' ')
    .reduce((parent, word) => parent.commands.find((c) => c.name() === word), program);
  let reached = false;
  command.action(() => void (reached = true));
  await program.parseAsync(words.slice(1), { from: 'user' });
  expect(reached).toBe(true);
});
