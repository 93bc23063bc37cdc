import type { Command } from 'commander';
import { withExamples } from '../help.ts';
import { filled } from '../serve/options.ts';
import { print } from '../terminal/output.ts';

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
  addClusterCommands(program.command('cluster').description('Prepare a deployment to Compose or Kubernetes'));
}
