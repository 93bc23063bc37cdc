import { existsSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { createKeys, MIN_SECRET_LENGTH, openVault } from '@charter/vault';
import { Document, visit } from 'yaml';
import { EXIT, Failure } from '../exit.ts';
import { stateFolder } from '../login/data-folders.ts';
import { held, withCleanUp } from '../operate/installation.ts';
import { makePrivate } from '../serve/data-folder.ts';
import { embeddedSettings, LOG_FILE } from '../serve/settings.ts';
import { indent } from '../terminal/layout.ts';
import { oneLine } from '../terminal/output.ts';
import { readServers } from './mcp-file.ts';
import { importServers, type Imported } from './mcp-import.ts';

export interface Adoption {
  charter: string;
  /** Puts the secrets in the vault. */
  store(): Promise<void>;
  summary: object;
  lines: string[];
}

function charterOf({ integrations }: Imported): string {
  const names = Object.keys(integrations);
  const document = new Document(integrations);
  visit(document, { Seq: (_, list) => void (list.flow = true) });
  return `# Who may do what. After an edit, run "charter check", then "charter apply".
org: example

members:
  owner: { tier: executive } # the first start signs you in as this member

# Charter starts or calls these servers, so agents hold no credentials. "charter catalogue" lists their tools.
integrations:
${indent(document.toString({ lineWidth: 0 }).trimEnd())}

agents:
  assistant:
    # Every call waits in "charter queue", since nothing is known yet of what these tools do.
    # The narrowest rule decides, so free or forbid them one by one:
    #   - { allow: "${names[0]}:call:A_TOOL_THAT_READS", mode: auto }
    #   - { deny: "${names[0]}:call:A_TOOL_THAT_DELETES" }
    permissions:
${names.map((name) => `      - { allow: "${name}:call:*", mode: approve }`).join('\n')}
`;
}

/** Stores all of them or none. A name that has another value may be in use by another charter. */
function storeSecrets(data: string, values: [string, string][]): Promise<void> {
  const { keysDir, vaultUrl } = embeddedSettings(data, {});
  return withCleanUp(async (cleanUp) => {
    if (values.length === 0) return;
    makePrivate(data);
    if (!existsSync(join(data, LOG_FILE))) createKeys(keysDir);
    const secrets = await (await held(cleanUp, openVault(vaultUrl))).secrets({ keysDir, env: {} });
    for (const [name, value] of values) {
      if (((await secrets.get(name)) ?? value) === value) continue;
      throw new Failure(
        `The secret ${name} already has another value in ${data}, so nothing was written. Delete it with \`charter secret delete\`, or choose another folder with --data.`,
      );
    }
    for (const [name, value] of values) await secrets.set(name, value);
  });
}

/** A charter for the servers in an MCP client's settings file, which is left as it is. */
export async function adopt(file: string, dataFolder: string | undefined): Promise<Adoption> {
  const data = resolve(dataFolder ?? stateFolder('charter'));
  const folder = dirname(resolve(file));
  const project = /^\.(vscode|cursor|gemini|codex|roo)$/.test(basename(folder)) ? dirname(folder) : folder;
  const imported = importServers(await readServers(file), { project, env: process.env });
  const { settings, skipped } = imported;
  const integrations = Object.keys(imported.integrations);
  const leftOut = skipped.map(({ server, reason }) => oneLine(`Left out "${server}". ${reason}`));
  if (integrations.length === 0)
    throw new Failure([`No server in ${file} can be imported.`, ...leftOut].join('\n'), EXIT.usage);

  const values = [...imported.secrets].map(([name, value = '']): [string, string] => [name, value.trim()]);
  const storable = values.filter(([, value]) => value.length >= MIN_SECRET_LENGTH);
  const stored = storable.map(([name]) => name);
  const unset = values.filter(([name]) => !stored.includes(name));
  const lines = [
    `Integrations: ${integrations.join(', ')}. Every call waits for a person until you loosen the rules.`,
    ...(stored.length > 0 ? [`Secrets, now encrypted in ${data}: ${stored.join(', ')}.`] : []),
    ...(settings.length > 0
      ? [oneLine(`Kept in the charter, as plain settings: ${settings.join(', ')}.`)]
      : []),
    ...unset.map(([name, value]) =>
      value
        ? `The value of ${name} is too short to store. If it is no secret, write it in the charter. Otherwise serve with CHARTER_SECRET_${name.toUpperCase().replaceAll('-', '_')} set.`
        : `The secret ${name} has no value here. Once Charter is serving, run \`charter secret set ${name}\`.`,
    ),
    ...leftOut,
    `${file} is unchanged. Take these servers out of it once \`charter connect\` has put Charter in their place.`,
  ];
  return {
    charter: charterOf(imported),
    store: () => storeSecrets(data, storable),
    summary: { integrations, secrets: { stored, unset: unset.map(([name]) => name) }, settings, skipped },
    lines,
  };
}
