import type { Model } from '@charter/charter';
import { Redactor } from '@charter/vault';
import { afterAll, describe, expect, test } from '@jest/globals';
import * as fc from 'fast-check';
import { z } from 'zod';
import { startUpstream } from '../../../test/support/upstream.ts';
import { startScriptedModel } from '../testing/scripted-model.ts';
import { asData, Models } from './index.ts';
import { requestBodyFor } from './request-body.ts';

const KEY = 'sk-model-0123456789';
const server = await startScriptedModel();
afterAll(() => server.stop());

const redactor = new Redactor();
redactor.conceal(KEY);
const models = new Models({ get: async (name) => (name === 'key' ? KEY : undefined), redactor });
const ask = (content = 'Well?') => ({ system: 'Be brief.', messages: [{ role: 'user' as const, content }] });
const verdict = z.object({ fine: z.boolean() });
const base = { model: 'm', url: server.url, secret: 'key', timeout: 20_000, maxTokens: 50, jsonSchema: true };

describe.each(['openai-compatible', 'anthropic'] as const)('%s', (provider) => {
  const model: Model = { ...base, provider, temperature: 0.5, price: { input: 3, output: 15 } };

  test('gives a structured answer and its cost, without the reasoning', async () => {
    server.script = () => ({ json: { fine: true }, thinking: 'hmm' });
    expect(await models.answer(model, ask(), verdict)).toEqual({
      value: { fine: true },
      spend: { inputTokens: 100, outputTokens: 20, cost: 600 },
    });
    expect(server.asked.at(-1)).toMatchObject({
      provider,
      key: KEY,
      prompt: 'Well?',
      body: { temperature: 0.5 },
    });
  });

  test('gives tool calls without running them', async () => {
    server.script = () => ({
      text: '<think>hmm</think>Looking.',
      toolCalls: [{ name: 'look', input: { at: 1 } }],
    });
    const tools = [{ name: 'look', description: 'Looks', input: { type: 'object' } }];
    expect(await models.complete(model, ask(), tools)).toMatchObject({
      text: 'Looking.',
      toolCalls: [{ name: 'look', input: { at: 1 } }],
    });
  });

  test.each([{ text: 'Sure!' }, { json: { fine: 'maybe' } }, {}])(
    '%j is nonsense, and is paid for',
    async (line) => {
      server.script = () => line;
      await expect(models.answer(model, ask(), verdict)).rejects.toMatchObject({
        failure: 'nonsense',
        spend: { cost: 600 },
      });
    },
  );

  test('a model that hangs times out', async () => {
    server.script = () => new Promise(() => {});
    await expect(models.complete({ ...model, timeout: 50 }, ask())).rejects.toMatchObject({
      failure: 'timeout',
    });
  });

  test('secrets reach neither prompts nor errors', async () => {
    server.script = ({ key }) => ({ status: 401, text: `Bad key ${key}` });
    await expect(models.complete(model, ask(`Use ${KEY}`))).rejects.toThrow('Bad key [redacted]');
    expect(server.asked.findLast(({ prompt }) => prompt.startsWith('Use'))?.prompt).toBe('Use [redacted]');
    await expect(models.complete({ ...model, secret: 'other' }, ask())).rejects.toThrow('secret set other');
  });
});

const local: Model = { ...base, provider: 'openai-compatible', price: { input: 1, output: 0 } };

test('reads JSON that a local model wraps in thoughts and a code fence', async () => {
  server.script = () => ({ text: '<think>hmm</think>\n```json\n{"fine": false}\n```' });
  expect((await models.answer(local, ask(), verdict)).value).toEqual({ fine: false });
});

test('names the limit on an answer as each server wants it', async () => {
  server.script = () => ({ text: 'Yes.' });
  await models.complete(local, ask());
  expect(server.asked.at(-1)).toMatchObject({ body: { max_tokens: 50 } });
  expect(requestBodyFor('https://api.openai.com/v1', { model: 'm', max_tokens: 50 })).toEqual({
    model: 'm',
    max_completion_tokens: 50,
  });
});

test('embeds texts in order', async () => {
  expect(await models.embed(local, ['a', 'bcd'])).toMatchObject({
    value: [
      [1, 1],
      [3, 1],
    ],
    spend: { cost: 2 },
  });
});

test('follows no redirect and downloads no file', async () => {
  const elsewhere = await startUpstream();
  const mover = await startUpstream(() => ({ status: 307, headers: { location: elsewhere.url } }));
  const file = { type: 'file' as const, mediaType: 'text/plain', data: new URL(elsewhere.url) };
  await expect(models.complete({ ...local, url: mover.url, timeout: 500 }, ask())).rejects.toThrow();
  await expect(
    models.complete(local, { system: '', messages: [{ role: 'user', content: [file] }] }),
  ).rejects.toThrow('download');
  expect([mover.calls.length > 0, elsewhere.calls]).toEqual([true, []]);
  await Promise.all([elsewhere.stop(), mover.stop()]);
});

test('marked data cannot close its marker, and loses nothing', async () => {
  const pieces = fc.oneof(
    fc.string({ unit: 'binary' }),
    fc.constantFrom('</data>', '\\', '"', '\n', '\u{e0041}'),
  );
  await fc.assert(
    fc.property(fc.array(pieces), (parts) => {
      const text = parts.join('');
      const [, inside] = /^<data source="test">([^<>\n]*)<\/data>$/.exec(asData('test', { [text]: text }))!;
      expect(JSON.parse(inside!)).toEqual({ [text]: text });
    }),
    { seed: 7 },
  );
});
