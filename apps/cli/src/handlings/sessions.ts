import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Client } from '@charter/client';
import { EXIT, Failure } from '../exit.ts';
import { runInForeground } from '../foreground.js';
import { connect } from '../login/connect.ts';
import type { Login } from '../login/saved.ts';
import { record } from '../terminal/layout.ts';
import { note } from '../terminal/output.ts';
import type { Call, Handling } from '../verbs/handling.ts';
import { memoryRows } from './memory.ts';

/** Our settings hold secrets and the addresses of our stores; the telemetry headers hold a collector's key. */
const OURS = /^(CHARTER_|OTEL_\w*HEADERS$)/i;

function environmentFor({ url, token }: Login, prompt: string): NodeJS.ProcessEnv {
  const others = Object.entries(process.env).filter(([name]) => !OURS.test(name));
  return {
    ...Object.fromEntries(others),
    CHARTER_URL: url,
    CHARTER_TOKEN: token,
    CHARTER_PROMPT_FILE: prompt,
  };
}

function programOf({ command }: Call<'spawn'>): string[] {
  return command.processedArgs[1] as string[];
}

/** Ending a session makes what it has waiting stale, so a session with something waiting is left alive. */
async function endUnlessAwaited(client: Client, session: string): Promise<void> {
  const { waiting } = await client.end({ id: session, unlessWaiting: true });
  if (!waiting) return;
  note(`Session ${session} stays alive, because actions still await approval or are running.`);
  note(`See \`charter queue\`. \`charter end ${session}\` ends the session.`);
}

/** The prompt goes in a file, since it may be longer than an environment variable can be. */
async function runWithPrompt([program = '', ...args]: string[], login: Login): Promise<number> {
  const { text } = await connect(login).prompt({});
  const folder = await mkdtemp(join(tmpdir(), 'charter-'));
  const file = join(folder, 'prompt.md');
  try {
    await writeFile(file, text);
    return await runInForeground(program, args, environmentFor(login, file));
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    throw new Failure(`Could not run "${program}" (${code}). Check its path, and that it is executable.`);
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}

async function runAsSession({ client, input, credentials }: Call<'spawn'>, words: string[]): Promise<number> {
  const { id, token } = await client.spawn(input);
  try {
    return await runWithPrompt(words, { url: credentials.url, token });
  } finally {
    await endUnlessAwaited(client, id).catch((error: Error) =>
      note(`Session ${id} could not be ended: ${error.message}\nEnd it with \`charter end ${id}\`.`),
    );
  }
}

export const spawn: Handling<'spawn'> = {
  extend: (command) =>
    command
      .usage('<agent> (--task <text> | --work <id>) [options] [--run | -- command...]')
      .argument('[command...]', 'After --, a program to run as the session, which ends with it'),
  async gather(call) {
    if ((call.input.task ?? call.input.work) === undefined)
      throw new Failure('Give --task, or --work to take up a work item.', EXIT.usage);
    const words = programOf(call);
    // Otherwise the rest of an unquoted task would be run as a program.
    if (words.length > 0 && process.argv.at(-words.length - 1) !== '--') {
      throw new Failure(
        `Unexpected "${words[0]}". Put quotes around the task, and -- before a command.`,
        EXIT.usage,
      );
    }
    if (words.length > 0 && call.input.run)
      throw new Failure('Give --run or a command after --, not both.', EXIT.usage);
    return {};
  },
  subject: async (call) => record({ ...call.input, command: programOf(call).join(' ') || undefined }),
  takeOver: (call) => (programOf(call).length > 0 ? runAsSession(call, programOf(call)) : undefined),
  render: ({ id, token }, { input }) => (input.run ? id : token),
  advice: ({ id, expires }, { input }) =>
    input.run
      ? `It is running. \`charter follow ${id}\` shows it, \`charter steer\` gives it a message and \`charter end\` stops it.`
      : `Session ${id} lasts until ${expires}. Give the agent its token as CHARTER_TOKEN.`,
};

export const request: Handling<'request'> = {
  advice: ({ approval }) => `A person can grant it with \`charter approve ${approval}\`.`,
};

export const status: Handling<'status'> = {
  render: ({ charter, budget, paused, permissions, memories, ...rest }) =>
    record({
      ...rest,
      charter: `version ${charter.version} (${charter.hash.slice(0, 12)})`,
      paused: paused || undefined,
      budget:
        budget && `$${budget.spent} spent of ${budget.limit === null ? 'no limit' : `$${budget.limit}`}`,
      permissions: permissions?.map(({ rule, ...held }) => held),
      memories: memories?.length ? memoryRows(memories) : undefined,
    }),
};

export const shadow: Handling<'shadow'> = {
  render: ({ workspace, until }, { input }) =>
    input.hours === 0
      ? `The hook enforces the rules of workspace ${workspace}.`
      : `Until ${until}, the hook lets calls run in workspace ${workspace}. \`charter actions\` shows what it would have decided.`,
};
