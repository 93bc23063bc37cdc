import { mapTable, type Charter, type TestCase } from '@charter/charter';
import { parseConstitution } from '@charter/constitution';
import type { CaseResult } from '@charter/contracts';
import { runCase, type Bench, type Run } from './cases.ts';

const CASES_AT_ONCE = 4;

/** A charter, and the cases to put to it. They need not be its own. */
export interface Trial {
  charter: Charter;
  tests: readonly TestCase[];
}

/** A case with a run missing is not a pass, though it has failed if no result of that run could have saved it. */
function sumUp({ file, name, passRate }: TestCase, runs: readonly Run[]): CaseResult {
  const having = (result: Run['result']): Run[] => runs.filter((run) => run.result === result);
  const [passes, failures, missing] = [having('passed'), having('failed'), having('not-run')];
  const hopeless = (passes.length + missing.length) / runs.length < passRate;
  const result = hopeless ? 'failed' : missing.length > 0 ? 'not-run' : 'passed';
  return {
    file,
    name,
    result,
    passes: passes.length,
    runs: passes.length + failures.length,
    detail: (result === 'not-run' ? missing : failures)[0]?.detail,
    cost: runs.reduce((sum, { cost }) => sum + cost, 0),
  };
}

async function repeat(bench: Bench, charter: Charter, test: TestCase): Promise<CaseResult> {
  const runs: Run[] = [];
  while (runs.length < test.repeat && !runs[0]?.exact) {
    const last = runs.at(-1);
    // A model that is down is not waited for again.
    runs.push(last?.result === 'not-run' ? { ...last, cost: 0 } : await runCase(bench, charter, test));
  }
  return sumUp(test, runs);
}

export async function runTests(bench: Bench, { charter, tests }: Trial): Promise<CaseResult[]> {
  const results: CaseResult[] = [];
  const waiting = tests.entries();
  const work = async (): Promise<void> => {
    for (const [index, test] of waiting) results[index] = await repeat(bench, charter, test);
  };
  await Promise.all(Array.from({ length: CASES_AT_ONCE }, work));
  return results;
}

/** The baseline: the same rules and models without the folder's values, heuristics, souls or skills to cite. */
export function withoutConstitution({ charter, tests }: Trial): Trial {
  return {
    charter: { ...charter, constitution: parseConstitution({}, {}).constitution },
    tests: tests.map((test) => ({ ...test, cites: [] })),
  };
}

/** Another model of each role's provider. */
export function withModel({ charter, tests }: Trial, model: string): Trial {
  const models = mapTable(charter.models, (configured) => ({ ...configured, model }));
  return { charter: { ...charter, models }, tests };
}
