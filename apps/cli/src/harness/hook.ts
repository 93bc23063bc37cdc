import { writeSync } from 'node:fs';
import { parseArgs } from 'node:util';
import type { Output } from '@charter/client';
import { connect } from '../login/connect.ts';
import { visible } from '../terminal/output.ts';
import { AgentSession } from './agent-session.ts';
import { screeningOf } from './screening.ts';
import { toolUseOf } from './tool-use.ts';

/** The only exit code that stops the tool in every harness. Any other failure lets it run. */
const BLOCK = 2;
/** A harness runs the tool if its hook takes too long, so we give up well before it does. */
const PATIENCE_SECONDS = 10;

function block(reason: string): never {
  try {
    writeSync(2, `${visible(reason)}\n`);
  } finally {
    process.exit(BLOCK);
  }
}

function fail(error: unknown): never {
  block(
    `Charter could not judge this call, so it is blocked. ${error instanceof Error ? error.message : String(error)}`,
  );
}

function explain({ id, state, approval, reason = '' }: Output<'screen'>): string {
  if (state !== 'pending') return `Charter blocked this call (${state}, ${id}). ${reason}`;
  const held = approval
    ? `for a person's approval. ${reason}\nThey can run \`charter approve ${approval}\`.`
    : `while it is weighed. ${reason}\n`;
  return `Charter holds this call ${held} Wait for the decision (Charter's \`wait\` tool takes the id ${id}). If it is approved, repeat exactly this call: it will be allowed once.`;
}

async function readInput(): Promise<unknown> {
  const chunks: Buffer[] = [];
  await new Promise((resolve) =>
    process.stdin.on('data', (chunk: Buffer) => chunks.push(chunk)).on('end', resolve),
  );
  return JSON.parse(new TextDecoder().decode(Buffer.concat(chunks)));
}

async function judge(args: string[]): Promise<void> {
  const options = { agent: { type: 'string' }, workspace: { type: 'string' } } as const;
  const { values } = parseArgs({ args, options, allowPositionals: true });
  const use = toolUseOf(await readInput());
  if (!use) return;
  const screening = await screeningOf(use);
  const view = await new AgentSession(values).use((login) => connect(login).screen(screening));
  if (view.state !== 'done' || screening.barred) block(explain(view));
}

/** Exits with 0, and prints nothing, only once the call is allowed and recorded. The harness's own checks still apply. */
export function hook(args: string[]): void {
  process.exitCode = BLOCK;
  process.on('uncaughtException', fail);
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP'])
    process.on(signal, () => fail(`It was stopped by ${signal}.`));
  setTimeout(() => fail(`There was no answer within ${PATIENCE_SECONDS} seconds.`), PATIENCE_SECONDS * 1000);
  judge(args).then(() => process.exit(0), fail);
}
