import { Failure } from '../exit.ts';
import type { RecordedRun } from '../local/recorded-runs.ts';
import { describeBacktest } from '../terminal/backtest.ts';
import { indent, layOut, record } from '../terminal/layout.ts';
import { showingProgress, withProgress } from '../terminal/progress.ts';
import type { Handling } from '../verbs/handling.ts';

const BATCH = { runs: 200, characters: 1_000_000 };

export const backtest: Handling<'backtest'> = {
  omit: ['watch'],
  send: ({ client, input }) => withProgress(client, (watch) => client.backtest({ ...input, watch })),
  render: describeBacktest,
  advice: ({ failures, successes }) =>
    failures.total + successes.total === 0
      ? 'Nothing has an outcome yet. See `charter outcome` and `charter import`.'
      : undefined,
};

export const importRuns: Handling<'importRuns'> = {
  omit: ['runs'],
  extend: (command) =>
    void command
      .argument('<file>', 'A JSON array of runs, or JSON Lines')
      .option('--integration <name>', 'The integration that the tools belong to', 'imported'),
  send: ({ client, input, command }) =>
    showingProgress('Importing', async (report) => {
      const { runsIn } = await import('../local/recorded-runs.ts');
      const read = (): AsyncGenerator<RecordedRun> =>
        runsIn(command.processedArgs[0] as string, command.opts<{ integration: string }>().integration);
      // A first reading finds any fault before anything is loaded.
      let count = 0;
      for (const runs = read(); !(await runs.next()).done;) report(++count, 'runs checked');
      if (count === 0) throw new Failure('The file holds no runs.');

      const all = count;
      const totals = { imported: 0, repeats: 0, failed: 0, calls: 0 };
      let [runs, characters] = [[] as RecordedRun[], 0];
      for await (const run of read()) {
        characters += JSON.stringify(run).length;
        runs.push(run);
        if (--count > 0 && runs.length < BATCH.runs && characters < BATCH.characters) continue;
        const loaded = await client.importRuns({ agent: input.agent, runs });
        for (const key of Object.keys(totals) as (keyof typeof totals)[]) totals[key] += loaded[key];
        [runs, characters] = [[], 0];
        report(all - count, 'runs loaded', 1 - count / all);
      }
      return totals;
    }),
  render: ({ imported, repeats, failed, calls }) =>
    `Imported ${imported} runs (${failed} failed) with ${calls} tool calls.${repeats > 0 ? ` ${repeats} were already there.` : ''}`,
  advice: () => 'Test a rule on them with `charter backtest`, or search them with `charter postmortem`.',
};

export const postmortem: Handling<'postmortem'> = {
  render: ({ heldOut, ...report }) =>
    record(report) + (heldOut ? `\nheld out\n${indent(describeBacktest(heldOut))}` : ''),
  advice: ({ finding }) =>
    finding === 'no-rule'
      ? 'If you can see the cause, try it with `charter backtest --match CEL`, then `charter propose` it.'
      : undefined,
};

export const propose: Handling<'propose'> = {
  render: ({ id, backtest: result }) =>
    `Proposed ${id}.${result ? `\n${indent(describeBacktest(result))}` : ''}`,
};

export const proposals: Handling<'proposals'> = { columns: ['id', 'kind', 'author', 'tightens', 'summary'] };

export const learn: Handling<'learn'> = {
  render: (made) => (made.items.length > 0 ? layOut(made) : 'Nothing new to propose.'),
};

export const patch: Handling<'patch'> = {
  async takeOver({ client, input, command }) {
    const reply = await client.patch(input);
    // A patch must keep its bytes, carriage returns included, so only a terminal gets it escaped.
    const { print, printJson } = await import('../terminal/output.ts');
    if (command.opts<{ json?: true }>().json) printJson(reply);
    else if (process.stdout.isTTY) print(reply.patch);
    else process.stdout.write(reply.patch);
    return 0;
  },
};
