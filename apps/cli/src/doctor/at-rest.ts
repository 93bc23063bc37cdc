import { existsSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { secretsNamedIn, type Charter } from '@charter/charter';
import type { IntegrationConfig } from '@charter/connectors/definitions';
import { CONTROL_STREAM } from '@charter/contracts';
import { openEventStore } from '@charter/event-log/stores';
import { openReadModels } from '@charter/read-models';
import { openVault, Signer, type SecretSource } from '@charter/vault';
import { held, locate, withCleanUp, type Installation, type Where } from '../operate/installation.ts';
import { clusterSettings, LOG_FILE } from '../serve/settings.ts';
import { causeOf, findingsIn, type Finding } from './finding.ts';
import { failureOf, isInstalled, reach } from './probes.ts';

const stores = findingsIn('Stores');
const RESTORE = 'Restore a backup into a new folder: `charter restore FILE --data DIR`.';

export function judgeSecrets(items: { name: string; source: SecretSource }[]): Finding[] {
  const say = findingsIn('Secrets');
  const findings = items.map(({ name, source }) => {
    if (source !== 'missing') return say.ok(`${name} comes from the ${source}.`);
    const variable = `CHARTER_SECRET_${name.toUpperCase().replace(/\W/g, '_')}`;
    const mend = `Run \`charter secret set ${name}\` while Charter is serving, or start it with ${variable} set.`;
    return say.fault(`${name} has no value.`, mend);
  });
  return findings.length > 0 ? findings : [say.ok('The charter names none.')];
}

export async function examineIntegration(name: string, config: IntegrationConfig): Promise<Finding> {
  const say = findingsIn('Integrations');
  if ('url' in config && config.url) return reach(say, name, config.url);
  const [program] = (config.kind === 'mcp' && config.command) || [];
  if (program === undefined) return say.skipped(`${name}: only a call can show whether it works.`);
  return isInstalled(program)
    ? say.ok(`${name}: ${program} is installed. It was not started.`)
    : say.fault(
        `${name}: the program ${program} is not installed.`,
        'Install it, or give its whole path as `command` in charter.yaml.',
      );
}

export async function examineModels({ models }: Charter): Promise<Finding[]> {
  const say = findingsIn('Models');
  const distinct = new Map(Object.values(models).map((each) => [`${each.model} ${each.url}`, each]));
  if (distinct.size === 0) return [say.ok('None is configured, so a person judges each `unless`.')];
  return Promise.all(
    [...distinct.values()].map(({ model, url }) =>
      url ? reach(say, model, url) : say.skipped(`${model}: only a request can show whether it answers.`),
    ),
  );
}

async function examineBus({ data }: Installation): Promise<Finding> {
  const say = findingsIn('Bus');
  if (data) return say.ok('Embedded, the bus is inside the process.');
  const failure = await failureOf(async () => {
    const { NatsBus } = await import('@charter/bus/nats');
    await (await NatsBus.connect(clusterSettings(process.env).natsUrl!, 'gateway')).close();
  });
  return failure
    ? say.fault(
        `NATS cannot be used. ${failure}`,
        'Start NATS, and check the address, user and password in CHARTER_NATS_URL.',
      )
    : say.ok('NATS accepts this login.');
}

async function examineStores({
  data,
  logUrl,
  readModelsUrl,
  vaultUrl,
  keysDir,
}: Installation): Promise<Finding[]> {
  const setting = (name: string): string =>
    `Start that store, and check the address and password in ${name}.`;
  const opens = async (
    what: string,
    mend: string,
    use: (cleanUp: AsyncDisposableStack) => Promise<unknown>,
  ): Promise<Finding> => {
    const failure = await failureOf(() => withCleanUp(async (cleanUp) => void (await use(cleanUp))));
    return failure
      ? stores.fault(`${what} cannot be used. ${failure}`, mend)
      : stores.ok(`${what} can be read.`);
  };
  return Promise.all([
    opens('The event log', data ? RESTORE : setting('CHARTER_LOG_URL'), async (cleanUp) =>
      (await held(cleanUp, openEventStore(logUrl))).read(CONTROL_STREAM, 0, 1),
    ),
    opens(
      'The read models',
      data
        ? `Delete read-models.db* in ${data}. The next start rebuilds them from the log.`
        : setting('CHARTER_DATABASE_URL'),
      async (cleanUp) => (await held(cleanUp, openReadModels(readModelsUrl))).ping(),
    ),
    opens(
      'The vault and its keys',
      data ? RESTORE : `${setting('CHARTER_DATABASE_URL')} CHARTER_KEYS_DIR must hold this cluster's keys.`,
      async (cleanUp) => {
        // Opening it would make an empty one, which would hide the loss.
        if (data && !existsSync(join(data, 'vault.db'))) throw new Error(`There is no vault.db in ${data}.`);
        await (await held(cleanUp, openVault(vaultUrl))).requireKeys(keysDir);
        await Signer.load(keysDir);
      },
    ),
  ]);
}

async function examineSecrets(
  { data, vaultUrl, keysDir, secretsDir }: Installation,
  charter: Charter,
): Promise<Finding[]> {
  const stored = !data || existsSync(join(data, 'vault.db'));
  let findings: Finding[] = [];
  const failure = await failureOf(() =>
    withCleanUp(async (cleanUp) => {
      const vault = await held(cleanUp, openVault(stored ? vaultUrl : 'sqlite::memory:'));
      const secrets = await vault.secrets({ keysDir, env: process.env, folder: secretsDir, stored });
      findings = judgeSecrets(await secrets.list(secretsNamedIn(charter)));
    }),
  );
  const mend = 'Mend the vault, or the folder that CHARTER_SECRETS_DIR names.';
  return failure ? [findingsIn('Secrets').fault(`They cannot be read. ${failure}`, mend)] : findings;
}

function examineDataFolder(data: string): Finding[] {
  if (!existsSync(join(data, LOG_FILE)))
    return [
      stores.skipped(
        `There is no log in ${data} yet.`,
        '`charter serve` makes one. If yours is elsewhere, add --data DIR.',
      ),
    ];
  return statSync(data).mode & 0o077
    ? [stores.warning(`Other accounts can list ${data}.`, `Run \`chmod 700 ${data}\`.`)]
    : [stores.ok(`The data is in ${data}.`)];
}

/** What a server would meet if it were started here, with this environment. */
export async function examineAtRest(where: Where, charter: Charter | undefined): Promise<Finding[]> {
  let installation: Installation;
  try {
    installation = locate(where);
  } catch (error) {
    return [stores.fault(causeOf(error), 'Run `charter doctor` with the environment of the services.')];
  }
  const { data } = installation;
  const begun = !data || existsSync(join(data, LOG_FILE));
  const integrations = Object.entries(charter?.workspaces ?? {}).flatMap(([workspace, each], at) =>
    Object.entries(each.integrations)
      .filter(([, { shared, config }]) => config.kind !== 'compute' && (!shared || at === 0))
      .map(([name, { shared, config }]) =>
        examineIntegration(shared ? name : `${name} in ${workspace}`, config),
      ),
  );
  const findings = await Promise.all([
    examineBus(installation),
    data ? examineDataFolder(data) : [],
    begun ? examineStores(installation) : [],
    charter ? examineSecrets(installation, charter) : [],
    ...integrations,
    charter ? examineModels(charter) : [],
  ]);
  return findings.flat();
}
