import type { KeyName } from '@charter/vault';
import { Argument, Option, type Command } from 'commander';
import { withExamples } from '../help.ts';
import { filled } from '../serve/options.ts';
import { print } from '../terminal/output.ts';
import type { CopyOptions } from './copy.ts';
import type { Where } from './installation.ts';

function located(command: Command, examples: string[]): Command {
  return withExamples(command, examples).option(
    '--data <dir>',
    'The data folder (default: the cluster that CHARTER_LOG_URL names, else your state folder)',
    filled,
  );
}

/** Policy's rules come with its Nest module, which needs this first. */
async function withPolicy<Loaded>(load: () => Promise<Loaded>): Promise<Loaded> {
  await import('reflect-metadata');
  return load();
}

function addKeyCommands(keys: Command): void {
  withExamples(keys.command('init'), ['charter keys init ./keys'])
    .description('Create the keys that a cluster mounts as CHARTER_KEYS_DIR; existing keys are kept')
    .argument('<dir>', 'The folder to put them in', filled)
    .action(async (dir: string) => {
      (await import('@charter/vault')).createKeys(dir);
      print(`The keys are in ${dir}. Back them up: without them, stored content cannot be read.`);
    });

  located(keys.command('rotate'), [
    'charter keys rotate content',
    'charter keys rotate signing --keys ./secrets',
  ])
    .description('Put a new key in front of the old ones')
    .addArgument(new Argument('<key>', 'Which key').choices(['content', 'secrets', 'signing']))
    .addOption(new Option('--keys <dir>', "A cluster's folder of keys").argParser(filled).conflicts('data'))
    .action(async (name: KeyName, options: Where) => (await import('./keys.ts')).rotate(name, options));

  located(keys.command('rewrap'), ['charter keys rewrap'])
    .description('Encrypt the content keys and secrets again, under the newest keys')
    .action(async (where: Where) => (await import('./keys.ts')).rewrap(where));

  withExamples(keys.command('extract'), ['charter keys extract charter.backup ./secrets'])
    .description("Add a backup's keys to a folder, for a cluster to mount before it is restored")
    .argument('<file>', 'The backup, or - for standard input', filled)
    .argument('<dir>', 'The folder of keys', filled)
    .action(async (file: string, dir: string) =>
      (await withPolicy(() => import('./restore.ts'))).extractKeys(file, dir),
    );
}

function addStoreCommands(program: Command): void {
  located(program.command('backup'), ['charter backup charter.backup'])
    .description('Write the log, the secrets and the keys to one file, while Charter runs')
    .argument('<file>', 'A new file, or - for standard output', filled)
    .action(async (file: string, where: Where) => (await import('./backup.ts')).backUp(file, where));

  located(program.command('restore'), ['charter restore charter.backup --data ./restored'])
    .description('Load a backup into an empty log; it starts paused, with every session and token ended')
    .argument('<file>', 'The backup, or - for standard input', filled)
    .action(async (file: string, where: Where) =>
      (await withPolicy(() => import('./restore.ts'))).restore(file, where),
    );

  located(program.command('recover'), ['charter recover', 'charter recover louis'])
    .description("Replace an executive's lost tokens with a new one, by writing to the log directly")
    .argument('[member]', 'The executive (default: the first in the charter)', filled)
    .action(async (member: string | undefined, where: Where) =>
      (await withPolicy(() => import('./recover.ts'))).recover(member, where),
    );

  const log = program.command('log');
  located(log.command('copy'), ['charter log copy --to postgres://charter@db/charter --keys ./secrets'])
    .description('Move the log to an empty store, with its content keys and secrets, and seal the source')
    .requiredOption('--to <url>', 'The new log: postgres:// or esdb://', filled)
    .option(
      '--database <url>',
      "PostgreSQL for the content keys and secrets (default: a cluster's own, else --to)",
      filled,
    )
    .option('--keys <dir>', 'A folder to add the key files to, for the cluster to mount', filled)
    .action(async (options: CopyOptions) => (await import('./copy.ts')).copy(options));
}

function addClusterCommands(cluster: Command): void {
  withExamples(cluster.command('init'), ['charter cluster init ./secrets'])
    .description("Write a cluster's keys, passwords and first token; those that exist are kept")
    .argument('[dir]', 'The folder to put them in', filled, './secrets')
    .action(async (dir: string) => {
      (await import('./cluster-secrets.ts')).createClusterSecrets(dir);
      print(`The keys and passwords are in ${dir}. Back it up, and keep it out of Git.`);
      print(`Once the cluster is up, sign in with: charter login < ${dir}/owner.token`);
    });

  withExamples(cluster.command('kustomize'), ['charter cluster kustomize k8s/charter'])
    .description('Make a charter folder a Kustomize component, which an overlay deploys')
    .argument('[dir]', 'The charter folder', filled, './charter')
    .action(async (dir: string) =>
      print(`Wrote ${await (await import('./kustomize.ts')).writeKustomization(dir)}.`),
    );
}

/** What the operator of a system does with its files and stores, with no token to show. */
export function addOperatorCommands(program: Command): void {
  addKeyCommands(program.command('keys'));
  addStoreCommands(program);
  addClusterCommands(program.command('cluster'));
}
