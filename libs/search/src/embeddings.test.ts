import { expect, test } from '@jest/globals';
import { blend, Embeddings } from './index.ts';

function endpoint() {
  const it = { sent: [], failures: 0, down: false };
  const embed = async (texts) => {
    it.sent.push(...texts);
    if (it.down || texts.includes('refused')) throw new Error('No');
    return texts.map((text) => (/car|sedan/.test(text) ? [1, 0] : [0, 1]));
  };
  it.embeddings = new Embeddings(embed, () => it.failures++);
  it.matches = async (query, items) => {
    const meaning = await it.embeddings.of(query, [items]);
    const scores = new Float32Array(items.length);
    if (meaning) blend([scores], meaning.vectors, meaning.query);
    return items.filter((_, at) => scores[at] > 0).map(({ text }) => text);
  };
  return it;
}

test('each text is embedded once, and a lone one can match', async () => {
  const it = endpoint();
  const items = [{ text: 'sedan' }];
  expect(await it.matches('car', items)).toEqual(['sedan']);
  expect(await it.matches('lunch', items)).toEqual([]);
  expect(it.sent).toEqual(['car', 'sedan', 'lunch']);
});

test('a text that the endpoint refuses does not hold up the others', async () => {
  const it = endpoint();
  expect(
    await it.matches(
      'car',
      ['sedan', 'refused', 'soup'].map((text) => ({ text })),
    ),
  ).toEqual(['sedan']);
  expect(it.failures).toBe(0);
});

test('after a failure no query waits, and meaning returns once a probe is answered', async () => {
  const it = endpoint();
  const items = [{ text: 'sedan' }, { text: 'soup' }];
  it.down = true;
  expect(await it.matches('car', items)).toEqual([]);
  it.down = false;
  expect(await it.matches('car', items)).toEqual([]);
  await new Promise(setImmediate);
  expect(await it.matches('car', items)).toEqual(['sedan']);
  expect(it.failures).toBe(1);
});
