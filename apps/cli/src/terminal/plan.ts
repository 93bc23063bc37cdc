import type { Plan } from '@charter/contracts';
import { table } from './layout.ts';
import { oneLine } from './output.ts';

const DOES = { auto: 'run', approve: 'wait', deny: 'be denied' };
const DID = { auto: 'ran', approve: 'waited', deny: 'was denied' };
/** With cells this long, so many rows stay within the 65,536 characters of a GitHub comment. */
const [ROWS, CELL] = [50, 200];

const count = (number: number): string => number.toLocaleString('en');

function headline({ actions, total, counts }: Plan): string {
  if (total === 0) return `None of ${count(actions)} past actions would be decided differently.`;
  const parts = (['auto', 'approve', 'deny'] as const).map(
    (to) => `${count(counts[to])} would newly ${DOES[to]}`,
  );
  return `Of ${count(actions)} past actions, ${parts.join(', ')}.`;
}

function rowsOf({ groups }: Plan): Record<string, string>[] {
  // What would newly run is the risk, so it is never the part that is cut.
  const risk = ({ to, already }: Plan['groups'][number]): number => (already ? 2 : Number(to !== 'auto'));
  return groups
    .toSorted((one, other) => risk(one) - risk(other))
    .slice(0, ROWS)
    .map((group) => ({
      would: `${DOES[group.to]}${group.already ? ' (as now)' : ''}`,
      before: DID[group.from],
      calls: count(group.count),
      agent: `${group.workspace}/${group.agent}`,
      action: group.action,
      example: group.example,
      why: group.reason,
    }));
}

function notes({ groups, unknown }: Plan): string[] {
  return [
    groups.length > ROWS && `${count(groups.length - ROWS)} more rows are left out. --json has them.`,
    groups.some(({ already }) => already) &&
      '"As now" marks what the charter in force already decides this way.',
    unknown > 0 && `${count(unknown)} more could not be judged, because their arguments were erased.`,
  ].filter((note) => note !== false);
}

export function describePlan(plan: Plan): string {
  return [headline(plan), ...(plan.total > 0 ? [table(rowsOf(plan))] : []), ...notes(plan)].join('\n\n');
}

/** In a code span, no name becomes a link, a mention or HTML. */
function code(text: string): string {
  const plain = oneLine(text).slice(0, CELL).toWellFormed().replace(/[`\\]/g, "'");
  return `\`${plain.replaceAll('|', '¦')}\``;
}

export function planAsMarkdown(plan: Plan): string {
  const lines = rowsOf(plan).map(({ would, before, calls, ...names }) =>
    ['', would, before, calls, ...Object.values(names).map(code), ''].join(' | ').trim(),
  );
  const head = [
    '| Would | Before | Calls | Agent | Action | Example | Why |',
    '|---|---|--:|---|---|---|---|',
  ];
  const body = lines.length > 0 ? [[...head, ...lines].join('\n')] : [];
  return ['### Charter plan', headline(plan), ...body, ...notes(plan)].join('\n\n');
}
