import { hash } from 'node:crypto';
import { createReadStream } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { createInterface } from 'node:readline';
import type { Input } from '@charter/client';
import { z } from 'zod';
import { Failure } from '../exit.ts';

export type RecordedRun = Input<'importRuns'>['runs'][number];

const MOST_CALLS = 10_000;

const invocation = z.object({
  name: z.string().regex(/^\S{1,200}$/, 'is not the name of a tool'),
  arguments: z.unknown().optional(),
});
const messages = z.array(
  z.object({
    tool_calls: z.array(z.object({ function: invocation })).nullish(),
    function_call: invocation.nullish(),
  }),
);
const label = z.union([z.string(), z.number()]).nullish();
const recorded = z.object({
  messages: messages.optional(),
  traj: messages.optional(),
  ok: z.boolean().optional(),
  success: z.boolean().optional(),
  reward: z.literal([0, 1], 'must be 1 or 0. Otherwise say how it ended with "ok"').optional(),
  task_id: label,
});

/** A model's arguments are not always JSON. The call was still made, so it is kept with what it said. */
function argumentsOf(given: unknown): Record<string, unknown> {
  let value = given ?? {};
  try {
    if (typeof value === 'string') value = JSON.parse(value || '{}') as object;
  } catch {
    return { unparsed: given };
  }
  return z.record(z.string(), z.unknown()).safeParse(value).data ?? { unparsed: given };
}

function runOf(record: unknown, where: string, integration: string): Omit<RecordedRun, 'key'> {
  const said = typeof record === 'object' && record && ('ok' in record || 'success' in record);
  const { data, error } = recorded.safeParse(said ? { ...record, reward: undefined } : record);
  if (!data) {
    const [{ path, message }] = error.issues as [z.core.$ZodIssue];
    throw new Failure(`${where}: ${z.core.toDotPath(path) || 'the run'}: ${message}`);
  }
  const ok = data.ok ?? data.success ?? (data.reward === undefined ? undefined : data.reward === 1);
  const conversation = data.messages ?? data.traj;
  if (!conversation) throw new Failure(`${where} has no "messages".`);
  if (ok === undefined)
    throw new Failure(`${where} has no outcome. Give it "ok": true or false, or a "reward" of 1 or 0.`);
  const calls = conversation
    .flatMap((message) => message.tool_calls?.map((call) => call.function) ?? message.function_call ?? [])
    .map(({ name, arguments: given }) => ({
      action: /^[^:]+(:|__)./.test(name) ? name.replace(/:|__/, ':') : `${integration}:${name}`,
      args: argumentsOf(given),
    }));
  if (calls.length > MOST_CALLS) throw new Failure(`${where} has more than 10,000 tool calls.`);
  return { ok, calls, task: data.task_id?.toString().slice(0, 200) || undefined };
}

function parsed(text: string, where: string): unknown {
  try {
    return JSON.parse(text);
  } catch (error) {
    throw new Failure(
      `${where} is not JSON (${(error as Error).message}). Give an array of runs, or one run a line.`,
    );
  }
}

/** JSON Lines is read a line at a time, so it may be of any size. */
async function* recordsIn(file: string): AsyncGenerator<[unknown, string]> {
  const input = createReadStream(file);
  let number = 0;
  let first = true;
  try {
    for await (const line of createInterface({ input, crlfDelay: Infinity })) {
      const [text, where] = [line.trim(), `${file}, line ${++number}`];
      if (text === '') continue;
      if (first && (text.startsWith('[') || text === '{')) {
        const whole = [parsed((await readFile(file, 'utf8')).trim(), file)].flat();
        for (const [index, record] of whole.entries()) yield [record, `${file}, run ${index + 1}`];
        return;
      }
      first = false;
      yield [parsed(text, where), where];
    }
  } catch (error) {
    if (error instanceof Failure) throw error;
    throw new Failure(`${file} cannot be read: ${(error as Error).message}`);
  } finally {
    input.destroy();
  }
}

/** A run's key comes from its content, so loading a file again adds nothing. Identical runs in one file all count. */
export async function* runsIn(file: string, integration: string): AsyncGenerator<RecordedRun> {
  const seen = new Map<string, number>();
  for await (const [record, where] of recordsIn(file)) {
    const digest = hash('sha256', JSON.stringify(record), 'base64url').slice(0, 22);
    seen.set(digest, (seen.get(digest) ?? 0) + 1);
    yield { key: `${digest}.${seen.get(digest)}`, ...runOf(record, where, integration) };
  }
}
