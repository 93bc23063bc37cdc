import type { DeliberationView } from '@charter/contracts';
import { EXIT } from '../exit.ts';
import { indent, record, table } from '../terminal/layout.ts';
import { oneLine } from '../terminal/output.ts';
import type { Handling } from '../verbs/handling.ts';

function turnOf({ speaker, party, round, model, points }: DeliberationView['turns'][number]): string {
  const lines = points.map(({ kind, objection, text, cites }) =>
    oneLine(
      `${kind}${objection ? ` ${objection}` : ''}: ${text}${cites.length > 0 ? ` [${cites.join(', ')}]` : ''}`,
    ),
  );
  const heading = oneLine(`Round ${round}, ${party ?? speaker}${model && ` (${model})`}`);
  return `${heading}\n${indent(lines.join('\n') || 'Nothing to add.')}`;
}

function render({
  turns,
  objections,
  dissent,
  fates,
  cited,
  cost,
  at,
  kind,
  ...rest
}: DeliberationView): string {
  const summary = [
    record({ ...rest, cost: `$${cost}` }),
    ...objections.map((text) => oneLine(`Objection: ${text}`)),
    ...dissent.map((text) => oneLine(`Dissent: ${text}`)),
  ];
  return [...turns.map(turnOf), summary.join('\n')].join('\n\n');
}

const ADVICE: Partial<Record<DeliberationView['finding'], (id: string) => string>> = {
  deliberating: (id) => `It goes on. \`charter deliberation ${id} --wait 300\` waits for the ruling.`,
  escalated: (id) =>
    `An executive decides, with \`charter approve ${id}\` for the first party or \`charter reject ${id}\` for the second.`,
};

const EXITS: Partial<Record<DeliberationView['finding'], number>> = {
  proceed: EXIT.done,
  settled: EXIT.done,
  stop: EXIT.denied,
  failed: EXIT.failed,
};

const shown = {
  render,
  advice: ({ id, finding }: DeliberationView): string | undefined => ADVICE[finding]?.(id),
};
const asked = {
  ...shown,
  exitCode: ({ finding }: DeliberationView): number => EXITS[finding] ?? EXIT.needsApproval,
};

export const deliberation: Handling<'deliberation'> = shown;
export const deliberate: Handling<'deliberate'> = asked;
export const dispute: Handling<'dispute'> = asked;

export const triage: Handling<'triage'> = {
  render: ({ since, routes, grounds, missed }) =>
    [
      `Since ${since}:`,
      table(routes),
      grounds.length > 0 && table(grounds),
      missed.length > 0
        ? `Missed:\n${table(missed)}`
        : 'No miss is known. `charter outcome` records how things turned out.',
    ]
      .filter(Boolean)
      .join('\n\n'),
};
