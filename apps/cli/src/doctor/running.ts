import type { Charter } from '@charter/charter';
import { CharterError, type Client, type Output } from '@charter/client';
import { connect } from '../login/connect.ts';
import type { Login } from '../login/saved.ts';
import { examineIntegration, examineModels, judgeSecrets } from './at-rest.ts';
import { causeOf, findingsIn, type Area, type Finding } from './finding.ts';
import { failureOf } from './probes.ts';

const PARTS: Record<string, [Area, string, string]> = {
  bus: ['Bus', 'The bus', 'Start NATS, and check CHARTER_NATS_URL.'],
  log: ['Stores', 'The event log', 'Start its store, and check CHARTER_LOG_URL. Embedded, check the disk.'],
  database: [
    'Stores',
    'The database',
    'Start PostgreSQL, and check CHARTER_DATABASE_URL. Embedded, check the disk.',
  ],
};

/** A question that only that service answers, and that changes nothing. */
const SERVICES: Record<string, (client: Client) => Promise<unknown>> = {
  'decision-queue': (client) => client.sessions({ limit: 1 }),
  dialectic: (client) => client.models(),
  memory: (client) => client.memories({ limit: 1, scope: 'doctor' }),
  'post-mortem': (client) => client.listExperiments(),
};

const MENDS: Partial<Record<Output<'integrations'>['items'][number]['health'], string>> = {
  down: 'Check its `command` or `url` in charter.yaml, then run `charter apply`.',
  failing: '`charter actions --limit 20` shows the call and why it ended so.',
  unreviewed: 'Decide on them in `charter queue`.',
};

/** `failing` is what /readyz lists. */
export function judgeReadiness(failing: string[]): Finding[] {
  const others = failing.filter((name) => !Object.hasOwn(PARTS, name));
  const server = findingsIn('Server');
  // A server that is still starting has checked none of its parts.
  if (others.length > 0)
    return [
      server.fault(
        `It is not ready: ${failing.join(', ')}.`,
        "Wait a moment. If it stays so, the server's log says what it waits for.",
      ),
    ];
  return Object.entries(PARTS).map(([name, [area, title, mend]]) =>
    failing.includes(name)
      ? findingsIn(area).fault(`${title} does not answer the server.`, mend)
      : findingsIn(area).ok(`${title} answers.`),
  );
}

function refusedOutright(error: unknown): void {
  // A refusal is an answer.
  if (!(error instanceof CharterError && error.status < 500)) throw error;
}

async function examineServices(client: Client): Promise<Finding[]> {
  const say = findingsIn('Bus');
  const asked = Object.entries(SERVICES).map(async ([name, ask]) => {
    const failure = await failureOf(() => ask(client).catch(refusedOutright));
    return failure
      ? [say.fault(`The ${name} service does not answer. ${failure}`, `Start it: \`charter serve ${name}\`.`)]
      : [];
  });
  const faults = (await Promise.all(asked)).flat();
  return faults.length > 0 ? faults : [say.ok('Every service answers.')];
}

async function examineIntegrations(
  login: Login,
  charter: Charter,
  workspace: string,
  first: boolean,
): Promise<Finding[]> {
  const say = findingsIn('Integrations');
  const { items } = await connect(login, workspace).integrations();
  const own = items.filter(({ shared, kind }) => kind !== 'compute' && (first || !shared));
  return Promise.all(
    own.map(({ name, shared, health, detail, actions }) => {
      const title = shared ? name : `${name} in ${workspace}`;
      if (health === 'ok') return say.ok(`${title} works, and has ${actions} actions.`);
      if (health === 'no-secret') return say.skipped(`${title} waits for a secret.`);
      if (health === 'untried')
        return examineIntegration(title, charter.workspaces[workspace]!.integrations[name]!.config);
      return say[health === 'down' ? 'fault' : 'warning'](`${title}: ${detail}`, MENDS[health]!);
    }),
  );
}

async function askModels(client: Client): Promise<Finding[]> {
  const say = findingsIn('Models');
  return (await client.models({ check: true })).items.map(({ model, roles, check = '' }) => {
    if (check === 'ok') return say.ok(`${model} answers.`);
    if (roles.includes('image')) return say.skipped(`${model}: ${check}`);
    return say.fault(
      `${model}: ${check}`,
      'Check its `url`, `model` and `secret` under `models` in charter.yaml.',
    );
  });
}

/** One question that cannot be asked does not keep the others from being answered. */
function orExplain(area: Area, examining: Promise<Finding[]>): Promise<Finding[]> {
  return examining.catch((error: unknown) => [findingsIn(area).skipped(`Not checked. ${causeOf(error)}`)]);
}

/** Asks the server, which alone knows its own environment. `charter` is the one in force. */
export async function examineRunning(
  login: Login,
  charter: Charter,
  workspaces: string[],
  callModels: boolean,
): Promise<Finding[]> {
  const client = connect(login);
  const hasModels = Object.keys(charter.models).length > 0;
  const findings = await Promise.all([
    examineServices(client),
    orExplain(
      'Secrets',
      client.listSecrets().then(({ items }) => judgeSecrets(items)),
    ),
    ...workspaces.map((workspace, at) =>
      orExplain('Integrations', examineIntegrations(login, charter, workspace, at === 0)),
    ),
    orExplain('Models', callModels && hasModels ? askModels(client) : examineModels(charter)),
  ]);
  return findings.flat();
}
