import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { expect, test } from '@jest/globals';
import { CHECKOUT } from '../../infra/local/charter.mjs';

/** Rejects, with what the run printed, unless every check passed. Gives its counts. */
async function run(words: string) {
  const args = ['test/faults/run.mjs', ...words.split(' '), '--json'];
  return JSON.parse((await promisify(execFile)(process.execPath, args, { cwd: CHECKOUT })).stdout);
}

test('the guarantees hold after each step of a seeded simulation', async () => {
  const counts = await run('simulation 150');
  expect(counts.Seeds.passed).toBe(150);
  expect(counts.Checks).toMatchObject({ 'logs verified': 150, 'seeds replayed to the same history': 3 });
  const exercised = Object.values(counts).flatMap(Object.keys);
  expect(exercised).toEqual(
    expect.arrayContaining([
      ...['bus request lost', 'bus request repeated', 'bus reply delayed', 'append reply lost'],
      ...['crash of policy', 'crash of gateway', 'clock jump back', 'clock jump forward'],
      ...['action.voided', 'action.lost', 'approval.lapsed', 'limit.used', 'token.revoked', 'pause.set'],
      ...['effects with an approval', 'budgets spent to the last dollar', 'resends under a known key'],
    ]),
  );
}, 120_000);

test('the guarantees hold through kills under load', async () => {
  const counts = await run('chaos --topology embedded --kills 3 --pauses 0 --full-disks 0');
  expect(counts.Faults).toEqual({ 'kill embedded': 3 });
  expect(counts.Checks['exports verified']).toBe(4);
  expect(counts.Checks['effects under a rule']).toBeGreaterThan(3);
}, 120_000);
