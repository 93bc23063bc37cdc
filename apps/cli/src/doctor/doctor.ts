import { existsSync } from 'node:fs';
import { styleText } from 'node:util';
import { formatFaults, hashFiles, parseCharter, readFolder, type Charter } from '@charter/charter';
import { CharterError } from '@charter/client';
import { EXIT } from '../exit.ts';
import { connect } from '../login/connect.ts';
import { chooseCredentials, DEFAULT_URL, serverUrl } from '../login/credentials.ts';
import { savedLogin } from '../login/saved.ts';
import type { Where } from '../operate/installation.ts';
import { printJson, visible } from '../terminal/output.ts';
import { showingProgress } from '../terminal/progress.ts';
import { examineAtRest } from './at-rest.ts';
import { AREAS, causeOf, findingsIn, type Finding } from './finding.ts';
import { PATIENCE_MS } from './probes.ts';
import { examineRunning, judgeReadiness } from './running.ts';

export interface DoctorOptions extends Where {
  modelCalls: boolean;
  json?: boolean;
}

interface Folder {
  dir: string;
  finding: Finding;
  charter?: Charter;
  hash?: string;
}

const configuration = findingsIn('Configuration');
const server = findingsIn('Server');
const COLOURS = { ok: 'green', skipped: 'dim', warning: 'yellow', fault: 'red' } as const;

async function examineFolder(dir: string): Promise<Folder> {
  if (!existsSync(dir)) {
    const mend = 'Name yours with `charter doctor DIR`, or write one with `charter init`.';
    return { dir, finding: configuration.skipped(`There is no charter folder at ${dir}.`, mend) };
  }
  const mend = `Mend that, and try again with \`charter check ${dir}\`.`;
  try {
    const { files } = await readFolder(dir);
    const parsed = parseCharter(files);
    if ('faults' in parsed) return { dir, finding: configuration.fault(formatFaults(parsed.faults), mend) };
    const finding = configuration.ok(`The charter in ${dir} is sound.`);
    return { dir, finding, charter: parsed.charter, hash: hashFiles(files) };
  } catch (error) {
    return { dir, finding: configuration.fault(causeOf(error), mend) };
  }
}

/** What the server says is failing. Throws if no Charter answers. */
async function readiness(url: string): Promise<string[]> {
  const reply = await fetch(`${url}/readyz`, { redirect: 'error', signal: AbortSignal.timeout(PATIENCE_MS) });
  const { status, failing } = (await reply.json()) as { status?: string; failing?: string[] };
  if (status === 'ready') return [];
  if (status === 'not-ready' && failing) return failing;
  throw new Error('Something else answers there');
}

async function examineSignedIn(folder: Folder, { modelCalls }: DoctorOptions): Promise<Finding[]> {
  const login = chooseCredentials(process.env, savedLogin);
  const client = connect(login);
  const { member, tier, workspaces = [], paused, workspace } = await client.status();
  const { files, version, hash } = await client.pull();
  const parsed = parseCharter(files);
  if ('faults' in parsed) {
    const mend = "Use the server's own version of the `charter` command.";
    return [configuration.fault('This command cannot read the charter in force.', mend)];
  }
  const findings = [server.ok(`You are ${member ?? 'a workload'}${tier ? ` (${tier})` : ''}.`)];
  if (paused)
    findings.push(
      server.warning(`The workspace ${workspace} is paused.`, '`charter resume` lets its agents act.'),
    );
  if (folder.hash === hash) findings.push(configuration.ok(`It is in force, as version ${version}.`));
  else if (folder.hash) {
    const mend = `\`charter apply ${folder.dir}\` adopts the folder; \`charter pull ${folder.dir}\` restores it.`;
    findings.push(configuration.warning(`It differs from version ${version}, which is in force.`, mend));
  }
  return [...findings, ...(await examineRunning(login, parsed.charter, workspaces, modelCalls))];
}

function whyNotAsked(error: unknown): Finding {
  if (error instanceof CharterError && error.status >= 500)
    return findingsIn('Bus').fault(
      `The policy service does not answer. ${error.message}`,
      'Start it: `charter serve policy`.',
    );
  return server.fault(
    `Its secrets, integrations and models cannot be checked. ${causeOf(error)}`,
    "Run `charter login` with a member's token. `charter recover` replaces an executive's lost one.",
  );
}

async function examineServer(folder: Folder, options: DoctorOptions): Promise<Finding[]> {
  const down = async (finding: Finding): Promise<Finding[]> => [
    finding,
    ...(await examineAtRest(options, folder.charter)),
  ];
  let url: string;
  try {
    url = serverUrl(process.env.CHARTER_URL || (savedLogin()?.url ?? DEFAULT_URL));
  } catch (error) {
    return down(server.fault(causeOf(error), 'Set CHARTER_URL to the address that `charter serve` printed.'));
  }
  const failing = await readiness(url).catch(() => undefined);
  if (!failing) {
    const text = `Charter does not answer at ${url}. What follows is what it would meet if started here.`;
    return down(server.fault(text, 'Start it with `charter serve`, or set CHARTER_URL to where it is.'));
  }
  const findings = [server.ok(`Charter answers at ${url}.`), ...judgeReadiness(failing)];
  if (failing.length > 0) return findings;
  return [
    ...findings,
    ...(await examineSignedIn(folder, options).catch((error: unknown) => [whyNotAsked(error)])),
  ];
}

function describe(findings: Finding[]): string {
  const line = ({ state, text, mend }: Finding): string =>
    `  ${styleText(COLOURS[state], state.padEnd(7))}  ${visible([text.trim(), mend && `→ ${mend}`].filter(Boolean).join('\n')).replaceAll('\n', `\n${' '.repeat(11)}`)}`;
  const sections = [...Map.groupBy(findings, ({ area }) => area)].map(([area, own]) =>
    [styleText('bold', area), ...own.map(line)].join('\n'),
  );
  const faults = findings.filter(({ state }) => state === 'fault').length;
  return `${sections.join('\n')}\n\n${faults === 0 ? 'No faults.' : `${faults} to mend.`}\n`;
}

export async function doctor(dir: string, options: DoctorOptions): Promise<number> {
  const findings = await showingProgress('Checking', async () => {
    const folder = await examineFolder(dir);
    return [folder.finding, ...(await examineServer(folder, options))];
  });
  findings.sort((one, other) => AREAS.indexOf(one.area) - AREAS.indexOf(other.area));
  const ok = findings.every(({ state }) => state !== 'fault');
  if (options.json) printJson({ ok, findings });
  else process.stdout.write(describe(findings));
  // A store that never answered may still be trying to connect.
  setTimeout(() => process.exit(), 1_000).unref();
  return ok ? EXIT.done : EXIT.failed;
}
