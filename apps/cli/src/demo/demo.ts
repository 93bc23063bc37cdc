import { once } from 'node:events';
import { existsSync, mkdtempSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { writeFolder } from '@charter/charter';
import { createClient, type Client } from '@charter/client';
import { logger } from '@charter/telemetry';
import { EXIT, Failure } from '../exit.ts';
import { quoted } from '../harness/configuration.ts';
import { withCleanUp } from '../operate/installation.ts';
import { ownerTokenFile } from '../serve/data-folder.ts';
import { start } from '../serve/serve.ts';
import { showingProgress } from '../terminal/progress.ts';
import { demoCharter } from './charter.ts';
import { Screen } from './screen.ts';
import { startStandIns } from './stand-ins.ts';
import { Story } from './story.ts';

export interface DemoOptions {
  port: number;
  exit?: boolean;
  fast?: boolean;
  keep?: string;
}

function folderFor({ keep }: DemoOptions, cleanUp: AsyncDisposableStack): string {
  if (keep === undefined) {
    const remove = (folder: string): void => rmSync(folder, { recursive: true, force: true, maxRetries: 3 });
    return cleanUp.adopt(mkdtempSync(join(tmpdir(), 'charter-demo-')), remove);
  }
  if (existsSync(keep) && readdirSync(keep).length > 0)
    throw new Failure(`${keep} is not empty. Name a new folder for the demo.`, EXIT.usage);
  return resolve(keep);
}

async function introduce(screen: Screen): Promise<void> {
  screen.verbatim();
  screen.verbatim('Charter', 'bold');
  screen.verbatim('AI agents do real work, under authority that people set and can prove.');
  screen.verbatim();
  await screen.line('real', "Charter's services, running here. Every decision below is theirs.");
  await screen.line(
    'stand-ins',
    'GitHub and the model are imitations on this machine. A script plays the agents and the people.',
  );
}

async function invite(
  screen: Screen,
  you: Client,
  url: string,
  tokenFile: string,
  keep?: string,
): Promise<void> {
  screen.verbatim('Your turn', 'bold');
  screen.verbatim('Another merge is waiting for you in the console. This link signs you in, once:');
  screen.verbatim();
  screen.verbatim(`   ${(await you.console()).url}`, 'cyan');
  screen.verbatim();
  screen.verbatim('Or, in another terminal:');
  screen.verbatim();
  screen.verbatim(`   export CHARTER_URL=${url} CHARTER_TOKEN_FILE=${quoted(tokenFile)}`);
  screen.verbatim('   charter queue');
  screen.verbatim();
  screen.verbatim(
    `Ctrl-C ends the demo${keep ? '' : ' and deletes its data'}. \`charter init\` starts a charter of your own.`,
    'dim',
  );
}

async function play(
  options: DemoOptions,
  cleanUp: AsyncDisposableStack,
  stopping: AbortSignal,
): Promise<void> {
  const folder = folderFor(options, cleanUp);
  const [dir, data] = [join(folder, 'charter'), join(folder, 'data')];
  const standIns = await startStandIns(cleanUp);
  // Nothing that is meant for the user's own installation may reach this one.
  for (const name of Object.keys(process.env)) if (name.startsWith('CHARTER_')) delete process.env[name];
  Object.assign(process.env, standIns.secrets);
  logger.level = 'error';
  await writeFolder(dir, demoCharter(standIns.github.url, standIns.modelUrl));
  const { url, stop } = await showingProgress('Starting Charter', () =>
    start(undefined, { dir, port: options.port, host: '127.0.0.1' }, data),
  );
  cleanUp.defer(() => {
    // Background work that the stop cuts short is no news to the reader.
    logger.level = 'silent';
    return stop();
  });

  const tokenFile = ownerTokenFile(data, process.env);
  const you = createClient({ url, token: readFileSync(tokenFile, 'utf8').trim() });
  const screen = new Screen(process.stdout.isTTY && !options.fast, stopping);
  await introduce(screen);
  await new Story(screen, standIns, url, you).tell();
  screen.verbatim();
  if (options.exit)
    return screen.verbatim(
      'Without --exit, the console stays open. `charter init` starts a charter of your own.',
      'dim',
    );
  await invite(screen, you, url, tokenFile, options.keep);
  if (!stopping.aborted) await once(stopping, 'abort');
}

/** Runs the services in this process, with a folder of their own, and saves no login. */
export async function demo(options: DemoOptions): Promise<void> {
  const stopper = new AbortController();
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, () => stopper.abort());
  try {
    await withCleanUp((cleanUp) => play(options, cleanUp, stopper.signal));
  } catch (error) {
    if (!stopper.signal.aborted) throw error;
  } finally {
    // The command reports any error first. What a failed start left open would keep the process alive.
    setImmediate(() => process.stdout.write('', () => process.exit()));
  }
}
