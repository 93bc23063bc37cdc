import type { CaseResult } from '@charter/contracts';

/** XML has no way to write most control characters, so those are replaced. */
function attribute(text: string): string {
  const legal = text.toWellFormed().replace(/[\p{Cc}\ufffe\uffff]/gu, ' ');
  return `"${legal.replace(/[&<>"]/g, (mark) => `&#${mark.charCodeAt(0)};`)}"`;
}

function counts(cases: readonly CaseResult[]): string {
  const count = (wanted: CaseResult['result']): number =>
    cases.filter(({ result }) => result === wanted).length;
  return `tests="${cases.length}" failures="${count('failed')}" errors="${count('not-run')}"`;
}

/** A case that could not run is an error, because CI takes a skipped one for a pass. */
function testCase({ file, name, result, passes, runs, detail = '' }: CaseResult): string[] {
  const element = { passed: undefined, failed: 'failure', 'not-run': 'error' }[result];
  return [
    `    <testcase classname=${attribute(file)} name=${attribute(name)}>`,
    ...(element ? [`      <${element} message=${attribute(detail)}/>`] : []),
    `      <system-out>${passes} of ${runs} runs passed</system-out>`,
    '    </testcase>',
  ];
}

export function junitOf(cases: readonly CaseResult[]): string {
  const suites = [...Map.groupBy(cases, ({ file }) => file)].flatMap(([file, some]) => [
    `  <testsuite name=${attribute(file)} ${counts(some)}>`,
    ...some.flatMap(testCase),
    '  </testsuite>',
  ]);
  return [
    '<?xml version="1.0" encoding="UTF-8"?>',
    `<testsuites ${counts(cases)}>`,
    ...suites,
    '</testsuites>\n',
  ].join('\n');
}
