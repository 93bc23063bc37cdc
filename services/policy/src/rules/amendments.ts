import { isDeepStrictEqual } from 'node:util';
import { versionOf, type Amendment, type Control } from '@charter/authority';
import { mapTable, type Charter } from '@charter/charter';
import {
  attribute,
  byService,
  ORG,
  Problem,
  requireAdministrator,
  type AmendmentEnd,
  type Caller,
  type CaseResult,
  type Draft,
  type MemberCaller,
} from '@charter/contracts';
import { decideApply, type CheckedFolder } from './administration.ts';
import { asOfNow } from './identity.ts';

const MINUTE = 60_000;
const LONGEST_TESTING = 60 * MINUTE;
const NAMED_CASES = 20;

/** What only an executive may change, and only past the tests. */
export function entrenched({ constitution: { values, domains }, models }: Charter): unknown {
  return [values?.text, mapTable(domains, ({ text }) => text), models];
}

function settled({ id }: Amendment, state: AmendmentEnd, reason: string, cases: CaseResult[] = []): Draft {
  return { type: 'amendment.settled', by: byService('policy', ORG), facts: { id, state, cases, reason } };
}

/** Why an amendment that was waiting for its tests can no longer take effect. */
function lapseOf(control: Control, { base, deadline }: Amendment, now: number): string | undefined {
  if (versionOf(control) !== base) return 'Another charter was applied while its tests ran.';
  return now >= deadline ? 'Its tests did not finish in time. Is the dialectic service running?' : undefined;
}

export function awaitingTests(control: Control, id: string): Amendment | undefined {
  return control.amendment?.id === id && !control.amendment.end ? control.amendment : undefined;
}

export function decideLapse(control: Control, id: string, now: number): Draft[] {
  const amendment = awaitingTests(control, id);
  const lapse = amendment && lapseOf(control, amendment, now);
  return lapse ? [settled(amendment, 'lapsed', lapse)] : [];
}

/**
 * Applies a folder, unless it changes VALUES or a model and there are tests. Then it is proposed instead, and
 * `awaits` names the amendment. Asking again for one that is being tested joins it.
 */
export function decideSubmission(
  control: Control,
  caller: Caller,
  folder: CheckedFolder,
  { id, waive, now }: { id: string; waive?: string; now: number },
): { drafts: Draft[]; awaits?: string } {
  const drafts = decideApply(control, caller, folder, now);
  const { charter } = folder;
  if (drafts.length === 0 || isDeepStrictEqual(entrenched(control.charter), entrenched(charter)))
    return { drafts };
  requireAdministrator(caller, 'amend VALUES or change a model');
  if (charter.tests.length + control.charter.tests.length === 0) return { drafts };

  const waiver = waive !== undefined;
  const open = control.amendment && awaitingTests(control, control.amendment.id);
  if (open?.hash === folder.hash && open.waiver === waiver && !lapseOf(control, open, now))
    return { drafts: [], awaits: open.id };
  const runs = charter.tests.reduce((sum, { judged, repeat }) => sum + (judged ? repeat : 0), 0);
  const deadline = now + Math.min(LONGEST_TESTING, MINUTE + runs * charter.dialectic.deadline);
  const proposed: Draft = {
    type: 'amendment.proposed',
    by: attribute(caller, ORG),
    facts: { ...folder, id, base: versionOf(control), proposer: caller as MemberCaller, waiver, deadline },
    content: waiver ? { waiver: waive } : undefined,
  };
  return {
    drafts: [...(open ? [settled(open, 'lapsed', 'A later amendment replaced it.')] : []), proposed],
    awaits: id,
  };
}

type Case = Charter['tests'][number];

/** Whether a case asks the same as an earlier one, and at least as strictly. */
function upholds(test: Case, earlier: Case): boolean {
  const question = ({ file, cites, repeat, passRate, ...asked }: Case): unknown =>
    JSON.parse(JSON.stringify(asked));
  return (
    test.name === earlier.name &&
    isDeepStrictEqual(question(test), question(earlier)) &&
    test.repeat >= earlier.repeat &&
    test.passRate >= earlier.passRate &&
    earlier.cites.every((id) => test.cites.includes(id))
  );
}

/** Silence about a case is no pass, and neither is deleting or weakening it in the same change. */
function accountFor(before: Charter, after: Charter, reported: readonly CaseResult[]): CaseResult[] {
  const notRun = ({ file, name }: { file: string; name: string }, detail: string): CaseResult => ({
    ...{ file, name, detail },
    ...{ result: 'not-run', passes: 0, runs: 0, cost: 0 },
  });
  const results = new Map(reported.map((one) => [`${one.file}\n${one.name}`, one]));
  const kept = Map.groupBy(after.tests, ({ name }) => name);
  return [
    ...after.tests.map(
      (test) => results.get(`${test.file}\n${test.name}`) ?? notRun(test, 'No result came.'),
    ),
    ...before.tests
      .filter((earlier) => !kept.get(earlier.name)?.some((test) => upholds(test, earlier)))
      .map((test) =>
        notRun(test, `The amendment ${kept.has(test.name) ? 'alters or weakens' : 'removes'} it.`),
      ),
  ];
}

function listed(cases: readonly CaseResult[]): string {
  const lines = cases
    .slice(0, NAMED_CASES)
    .map(({ file, name, detail }) => `\n  ${file}: ${name}: ${detail}`);
  return lines.join('') + (cases.length > NAMED_CASES ? `\n  and ${cases.length - NAMED_CASES} more` : '');
}

/** A waiver covers cases that could not run, and never one that failed. */
export function decideTested(
  control: Control,
  amendment: Amendment,
  folder: CheckedFolder,
  reported: readonly CaseResult[],
  now: number,
): Draft[] {
  const lapse = lapseOf(control, amendment, now);
  if (lapse) return [settled(amendment, 'lapsed', lapse)];
  const cases = accountFor(control.charter, folder.charter, reported);
  const end = (state: AmendmentEnd, reason: string): Draft => settled(amendment, state, reason, cases);
  const failed = cases.filter(({ result }) => result === 'failed');
  const notRun = cases.filter(({ result }) => result === 'not-run');
  if (failed.length > 0) return [end('failed', `These tests failed:${listed(failed)}`)];
  if (notRun.length > 0 && !amendment.waiver) {
    const advice = 'To apply it all the same, repeat the command with --waive "REASON", which is recorded.';
    return [end('unproven', `These tests could not run, which is not a pass:${listed(notRun)}\n${advice}`)];
  }
  try {
    const drafts = decideApply(control, asOfNow(control, amendment.proposer), folder, now);
    const reason = `Tests: ${cases.length - notRun.length} passed, ${notRun.length} waived.`;
    return [end('applied', reason), ...drafts.map((draft) => ({ ...draft, causes: [amendment.id] }))];
  } catch (error) {
    if (!(error instanceof Problem)) throw error;
    return [end('lapsed', error.message)];
  }
}
