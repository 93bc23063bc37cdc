import { spawnSync } from 'node:child_process';
import { mkdtempSync, readlinkSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Command, Option } from 'commander';
import { runInForeground } from '../../../apps/cli/src/foreground.js';
import { Chance } from '../chance.ts';
import { count } from '../options.ts';
import { Tally } from '../tally.ts';
import { SmallDisk } from './disk.ts';
import { Ordeal, type Fault } from './ordeal.ts';

const options = new Command('npm run chaos --')
  .description('Kills, pauses and starves real processes under load. Counts are for each topology.')
  .addOption(new Option('--topology <name>', 'only this one').choices(['embedded', 'cluster']))
  .option('--kills <n>', 'SIGKILLs', count, 10)
  .option('--pauses <n>', 'SIGSTOPs', count, 2)
  .option('--full-disks <n>', 'times that the data is on a full filesystem', count, 1)
  .option('--seed <n>', 'chooses faults and requests; timing still varies', count, 1)
  .option('--json', 'print the counts as JSON')
  .parse()
  .opts();

// The small filesystem is mounted where no other program can see it, so the run starts again in a namespace.
if (
  options.fullDisks > 0 &&
  readlinkSync('/proc/self/ns/mnt') === readlinkSync(`/proc/${process.ppid}/ns/mnt`)
) {
  if (spawnSync('unshare', ['--mount', 'true']).status === 0)
    process.exit(await runInForeground('unshare', ['--mount', ...process.argv]));
  console.error('A full disk needs `unshare --mount`, which takes root. Leave it out with --full-disks 0.');
  process.exit(2);
}

const tally = new Tally();
const chance = new Chance(options.seed);

async function run(topology: string, home: string): Promise<void> {
  using disk = options.fullDisks > 0 ? new SmallDisk(join(home, 'disk')) : undefined;
  await using ordeal = new Ordeal({ clustered: topology === 'cluster', home, disk, chance, tally });
  await ordeal.start();
  const left: Record<Fault, number> = {
    kill: options.kills,
    pause: options.pauses,
    'full disk': options.fullDisks,
  };
  const total = options.kills + options.pauses + options.fullDisks;
  for (let round = 1; round <= total; round++) {
    const fault = chance.weighted(left);
    left[fault]--;
    console.error(`${topology} ${round}/${total}: ${await ordeal.endure(fault)}, and every check passed`);
  }
  await ordeal.finish();
}

for (const topology of options.topology ? [options.topology] : ['embedded', 'cluster']) {
  const home = mkdtempSync(join(tmpdir(), 'charter-chaos-'));
  try {
    await run(topology, home);
    rmSync(home, { recursive: true });
  } catch (error) {
    console.error(error, `\nThe ${topology} run failed. What its services printed is in ${home}`);
    process.exitCode = 1;
    break;
  }
}
console.log(options.json ? JSON.stringify(tally) : String(tally));
