import { logger } from '@charter/telemetry';
import { expect, test } from '@jest/globals';
import { ProcessLifecycle } from './index.ts';

logger.level = 'silent';
const never = () => new Promise<never>(() => {});
const fail = () => {
  throw new Error('down');
};

test('a check that is false, throws or hangs is named, and one that hangs is not piled up', async () => {
  const lifecycle = new ProcessLifecycle();
  let begun = 0;
  lifecycle.readyWhen('fine', async () => true);
  lifecycle.readyWhen('false', () => false);
  lifecycle.readyWhen('throws', fail);
  lifecycle.readyWhen('hangs', () => (begun++, never()));
  const [first, second] = await Promise.all([lifecycle.failing(), lifecycle.failing()]);
  expect(first).toEqual(['false', 'throws', 'hangs']);
  expect([second, begun]).toEqual([first, 1]);
});

test('a step that fails or hangs keeps neither the others nor the shutdown from finishing', async () => {
  const lifecycle = new ProcessLifecycle();
  const ran: string[] = [];
  for (const step of [fail, never, () => void ran.push('drain')]) lifecycle.onDrain(step);
  lifecycle.onStop(() => void ran.push('stop'));
  await lifecycle.drain(20);
  expect(ran).toEqual(['drain']);
  await lifecycle.stop(20);
  expect(ran).toEqual(['drain', 'stop']);
});
