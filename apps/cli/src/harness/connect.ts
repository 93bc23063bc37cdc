import { resolve } from 'node:path';
import { connect } from '../login/connect.ts';
import { note, print, printJson } from '../terminal/output.ts';
import { AgentSession } from './agent-session.ts';
import { configurationOf } from './configuration.ts';
import type { Harness } from './tool-use.ts';

interface Options {
  agent: string;
  workspace?: string;
  json?: true;
}

const NO_RULES = `has no rule for the harness's own tools, so the hook would block them all. Add some to its permissions, such as

  - { allow: "harness:read:${process.cwd()}/*", mode: auto }
  - { allow: "harness:use:*", mode: auto }
  - { allow: "harness:*:*", mode: approve }

or run \`charter shadow --hours 72\` to see first what it would have decided.`;

/** Only a person may bring back an agent whose session was ended. */
async function revive(session: AgentSession, agent: string): Promise<void> {
  const ended = await session.ended();
  if (!ended) return;
  if (session.credentials.saved) {
    const { confirm, requireTerminal } = await import('../terminal/ask.ts');
    requireTerminal('connect');
    await confirm(`The session ${ended} was ended.`, `Let ${agent} open a new one?`);
  }
  session.forget();
}

export async function connectHarness(harness: Harness, { agent, workspace, json }: Options): Promise<void> {
  const session = new AgentSession({ agent, workspace });
  const { items } = await connect(session.credentials, workspace).permissions({ agent });
  await revive(session, agent);

  const options = ['--agent', agent, ...(workspace ? ['--workspace', workspace] : [])];
  const files = configurationOf(harness, [process.execPath, resolve(process.argv[1]!)], options);
  if (json) return printJson({ files });
  for (const { path, text } of files) {
    note(`Merge this into ${path} in your project:\n`);
    print(`${text.trimEnd()}\n\n`);
  }
  if (harness === 'codex') note('Then review and trust the hook in Codex, with /hooks.');
  if (!session.credentials.saved)
    note('The harness will use your saved login, unless it is given CHARTER_TOKEN too.');
  if (!items.some(({ permission }) => /^(harness|\*):/.test(permission))) note(`${agent} ${NO_RULES}`);
}
