import type { RunEntry, RunView } from '@charter/contracts';
import { EXIT } from '../exit.ts';
import { note, oneLine, print, printJson } from '../terminal/output.ts';
import type { Call, Handling } from '../verbs/handling.ts';

const WAIT_SECONDS = 20;
const LONGEST_DATA = 300;

function lineOf({ kind, text, tool, data, on, by }: RunEntry): string {
  const json = data === undefined ? undefined : JSON.stringify(data);
  const clipped = json && json.length > LONGEST_DATA ? `${json.slice(0, LONGEST_DATA)}…` : json;
  return `${kind.padEnd(8)} ${oneLine([by, tool, on, text, clipped].filter(Boolean).join(' '))}`;
}

function summaryOf({ id, state, steps, cost, result }: RunView): string {
  const why = state === 'done' || !result ? '' : ` ${oneLine(result)}`;
  return `${id}: ${state} (steps: ${steps}, tokens: $${cost}).${why}`;
}

function exitCode({ state }: RunView): number {
  return state === 'failed' || state === 'stopped' ? EXIT.failed : EXIT.done;
}

async function followToEnd({ client, input, command }: Call<'follow'>): Promise<number> {
  const { json } = command.opts<{ json?: true }>();
  const entries: RunEntry[] = [];
  for (let { from } = input; ;) {
    const view = await client.follow({ id: input.id, from, wait: WAIT_SECONDS });
    if (json) entries.push(...view.entries);
    else for (const entry of view.entries) print(lineOf(entry));
    from = view.position;
    if (view.more) continue;
    if (json) printJson({ ...view, entries });
    else note(summaryOf(view));
    return exitCode(view);
  }
}

export const follow: Handling<'follow'> = {
  takeOver: (call) => (call.input.wait === undefined ? followToEnd(call) : undefined),
  render: ({ entries }) => entries.map(lineOf).join('\n'),
  advice: (view) => summaryOf(view) + (view.more ? ` Read on with --from ${view.position}.` : ''),
  exitCode,
};
