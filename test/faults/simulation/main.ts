import 'reflect-metadata';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { logger, metrics } from '@charter/telemetry';
import { createKeys, Signer, Verifier } from '@charter/vault';
import { Command } from 'commander';
import { count } from '../options.ts';
import { Tally } from '../tally.ts';
import { virtualise } from './scheduler.ts';
import type { Keys } from './replicas.ts';
import { World } from './world.ts';

/** Every so many seeds, one is run again and must do exactly the same. */
const REPLAY_EVERY = 50;

const command = new Command('npm run simulate --')
  .description(
    'Runs policy and the gateway through seeded faults, and checks the guarantees after each step.',
  )
  .argument('[seeds]', 'how many seeds', count, 200)
  .option('--from <seed>', 'the first of them', count, 1)
  .option('--seed <seed>', 'run only this one, and print what happens', count)
  .option('--json', 'print the counts as JSON')
  .parse();
const { from, seed: only, json } = command.opts();
const seeds: number[] =
  only === undefined ? Array.from({ length: command.processedArgs[0] }, (_, index) => from + index) : [only];

async function makeKeys(): Promise<Keys> {
  const folder = mkdtempSync(join(tmpdir(), 'charter-simulation-'));
  await createKeys(folder);
  const keys = { signer: Signer.load(folder), verifier: Verifier.load(folder) };
  rmSync(folder, { recursive: true });
  return keys;
}

const keys = await makeKeys();
const tally = new Tally();
const unhandled: unknown[] = [];
// It would end a real process.
process.on('unhandledRejection', (error) => unhandled.push(error));
logger.level = only === undefined ? 'silent' : 'error';
// A gauge would keep every replica of every seed in memory.
metrics.projectionLag = () => {};
virtualise();

async function simulate(seed: number): Promise<void> {
  const history = await new World(seed, keys, tally, only === undefined ? undefined : console.log).run();
  await nextTurn();
  if (unhandled.length > 0) throw unhandled.splice(0)[0];
  if (seed % REPLAY_EVERY !== 0) return;
  if ((await new World(seed, keys, new Tally()).run()) !== history)
    throw new Error('A second run went differently.');
  tally.add('Checks', 'seeds replayed to the same history');
}

const began = process.cpuUsage();
for (const seed of seeds) {
  if (seed % 1_000 === 0) console.error(`At seed ${seed}`);
  try {
    await simulate(seed);
    tally.add('Seeds', 'passed');
  } catch (error) {
    console.error(only === undefined ? `${error}\n  Replay it: npm run simulate -- --seed ${seed}` : error);
    tally.add('Seeds', 'failed');
    process.exitCode = 1;
  }
}
const { user, system } = process.cpuUsage(began);
tally.add(
  'Seeds',
  'milliseconds of CPU for each',
  Math.round((user + system) / 1000 / Math.max(1, seeds.length)),
);
console.log(json ? JSON.stringify(tally) : String(tally));
