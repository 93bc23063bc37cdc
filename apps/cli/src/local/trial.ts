import { parseCharter, type Charter } from '@charter/charter';
import { toDollars, type CaseResult } from '@charter/contracts';
import { junitOf, runTests, withModel, withoutConstitution, type Trial } from '@charter/deliberation';
import { Models } from '@charter/models';
import { Redactor } from '@charter/vault';
import { mkdir, writeFile } from 'node:fs/promises';
import { dirname } from 'node:path';
import { EXIT, Failure } from '../exit.ts';
import { table } from '../terminal/layout.ts';
import { oneLine, print, printJson } from '../terminal/output.ts';
import { readSoundFolder } from './folder.ts';

export interface TrialOptions {
  repeat?: string;
  only?: string;
  exact?: true;
  compare?: string[];
  baseline?: true;
  junit?: string;
  json?: true;
}

interface Column {
  name: string;
  cases: CaseResult[];
}

function modelsOf({ models }: Charter): Models {
  const keyOf = (name: string): string | undefined =>
    process.env[`CHARTER_SECRET_${name.toUpperCase().replaceAll('-', '_')}`]?.trim();
  const redactor = new Redactor();
  redactor.concealCurrent(Object.values(models).flatMap(({ secret }) => (secret && keyOf(secret)) || []));
  return new Models({ get: async (name) => keyOf(name), redactor });
}

function trialOf(charter: Charter, { only = '', exact, repeat }: TrialOptions): Trial {
  if (repeat !== undefined && !/^([1-9]\d?|100)$/.test(repeat))
    throw new Failure('--repeat takes a whole number from 1 to 100.', EXIT.usage);
  const tests = charter.tests
    .filter(
      ({ file, name, judged }) =>
        `${file} ${name}`.toLowerCase().includes(only.toLowerCase()) && !(exact && judged),
    )
    .map((test) => ({ ...test, repeat: Number(repeat ?? test.repeat) }));
  if (tests.length > 0) return { charter, tests };
  throw new Failure(
    charter.tests.length > 0
      ? 'No case fits those options.'
      : 'The charter has no test cases. Write some in tests/*.yaml.',
  );
}

function totalsOf(cases: readonly CaseResult[]): Record<'passed' | 'failed' | 'notRun' | 'cost', number> {
  const having = (wanted: CaseResult['result']): number =>
    cases.filter(({ result }) => result === wanted).length;
  const cost = toDollars(cases.reduce((sum, one) => sum + one.cost, 0));
  return { passed: having('passed'), failed: having('failed'), notRun: having('not-run'), cost };
}

function asJson(cases: readonly CaseResult[]): object {
  const items = cases.map((one) => ({
    ...one,
    passRate: one.runs > 0 ? one.passes / one.runs : undefined,
    cost: toDollars(one.cost),
  }));
  return { ...totalsOf(cases), items };
}

function asText(columns: Column[]): string {
  const { cases } = columns[0]!;
  const cell = ({ result, passes, runs }: CaseResult): string =>
    runs > 0 ? `${result} ${passes}/${runs}` : result;
  const rows = cases.map(({ file, name }, index) => ({
    file,
    case: name,
    ...Object.fromEntries(columns.map((column) => [column.name.toLowerCase(), cell(column.cases[index]!)])),
  }));
  const faults = cases
    .filter(({ result }) => result !== 'passed')
    .map(({ name, detail }) => oneLine(`${name}: ${detail}`));
  const totals = columns.map((column) => {
    const { passed, failed, notRun, cost } = totalsOf(column.cases);
    return `${column.name}: ${passed} passed, ${failed} failed, ${notRun} could not run, $${cost} spent.`;
  });
  return [table(rows), faults.join('\n'), totals.join('\n')].filter(Boolean).join('\n\n');
}

/** Only the charter as written sets the exit code. What it is compared with may well fail. */
export async function test(dir: string, options: TrialOptions): Promise<number> {
  const { charter } = parseCharter((await readSoundFolder(dir)).files) as { charter: Charter };
  const trial = trialOf(charter, options);
  const trials = new Map([['This charter', trial]]);
  for (const model of options.compare ?? []) trials.set(`With ${model}`, withModel(trial, model));
  if (options.baseline) trials.set('No constitution', withoutConstitution(trial));

  const bench = { models: modelsOf(charter), now: Date.now() };
  const columns: Column[] = [];
  for (const [name, each] of trials) columns.push({ name, cases: await runTests(bench, each) });
  const [{ cases }, ...others] = columns as [Column, ...Column[]];
  const ok = cases.every(({ result }) => result === 'passed');
  if (options.json)
    printJson({
      ok,
      ...asJson(cases),
      comparisons: others.map((one) => ({ name: one.name, ...asJson(one.cases) })),
    });
  else print(asText(columns));
  if (options.junit) {
    await mkdir(dirname(options.junit), { recursive: true });
    await writeFile(options.junit, junitOf(cases));
  }
  return ok ? EXIT.done : EXIT.failed;
}
