import { join, resolve } from 'node:path';
import { Command } from 'commander';
import { stateFolder } from '../../apps/cli/src/login/data-folders.ts';
import { port } from '../../apps/cli/src/serve/options.ts';
import { nextSteps, signIn } from '../../apps/cli/src/serve/welcome.ts';

function parse() {
  return new Command('npm run cluster --')
    .description('Run each service as a process of its own, on a local NATS and PostgreSQL')
    .option('--dir <dir>', 'The charter folder that the first start applies', './charter')
    .option('--data <dir>', 'Where the databases and keys are kept', stateFolder('charter-cluster'))
    .option(
      '--from <dir>',
      'Take over the history in this data folder of `charter serve`, which is then sealed',
    )
    .option('--port <number>', "The gateway's port; 0 takes a free one", port, 7700)
    .exitOverride(({ exitCode }) => process.exit(exitCode && 2))
    .parse()
    .opts();
}

async function serve(startCluster, options) {
  const [dir, data] = [resolve(options.dir), resolve(options.data)];
  const tokenFile = join(data, 'owner.token');
  let first = false;
  const onOutput = (text, service) => {
    first ||= text.includes('as the first charter');
    process.stderr.write(text.replace(/^(?=.)/gm, `${service.padEnd(15)}| `));
  };
  const cluster = await startCluster({ dir, data, port: options.port, from: options.from, onOutput });

  const [url] = cluster.urls;
  const lines = [
    `Charter is serving at ${url}, with its data in ${data}`,
    signIn(url, data, tokenFile, first),
    nextSteps(dir),
  ];
  console.log(lines.filter(Boolean).join('\n'));
  await new Promise((stop) => ['SIGINT', 'SIGTERM', 'SIGHUP'].forEach((signal) => process.on(signal, stop)));
  await cluster.stop();
}

export async function run(startCluster) {
  try {
    await serve(startCluster, parse());
  } catch (error) {
    console.error(error.message);
    process.exit(1);
  }
}
