import type { Backtest, Opinion, QueueItem, Settlement } from '@charter/contracts';
import { describeBacktest } from '../terminal/backtest.ts';
import { indent, record } from '../terminal/layout.ts';
import { oneLine } from '../terminal/output.ts';
import type { Call, Handling } from '../verbs/handling.ts';

const LONGEST_LISTED_CALL = 2_000;

/** The arguments are JSON, so that `"20"` and `20`, or a line break and a second argument, cannot be confused. */
function describe(item: QueueItem, longestCall = Infinity): string {
  const { id, kind, summary, args, observed, approvers, ...rest } = item;
  const { ruling, objections, dissent, backtest, heldOut, ...details } = (item.details ?? {}) as Partial<
    Opinion & Record<'backtest' | 'heldOut', Backtest>
  >;
  const scores = Object.entries({ 'on held-out runs': heldOut, 'on all history': backtest }).map(
    ([title, score]) => (score ? `\n${title}\n${indent(describeBacktest(score))}` : ''),
  );
  const opinion = [
    ...(ruling ? [`ruling: ${ruling}`] : []),
    ...(objections ?? []).map((text) => `objection: ${text}`),
    ...(dissent ?? []).map((text) => `dissent: ${text}`),
  ].map((line) => `\n${oneLine(line)}`);
  const fields = record({
    ...rest,
    details: Object.keys(details).length > 0 ? details : undefined,
    observed: observed && JSON.stringify(observed),
    approvers: approvers.map((roles) => roles.join(' or ')).join('; and ') || undefined,
  });
  const call = args ? `\narguments ${JSON.stringify(args, null, 2).split('\n').map(oneLine).join('\n')}` : '';
  const shown =
    call.length > longestCall ? `\narguments are too long to list: see \`charter show ${id}\`` : call;
  return `${oneLine(`${id}  ${kind}: ${summary}`)}\n${indent(fields + opinion.join('') + scores.join('') + shown)}`;
}

export const queue: Handling<'queue'> = {
  render: ({ items }) =>
    items.map((item) => describe(item, LONGEST_LISTED_CALL)).join('\n\n') || 'Nothing needs your decision.',
  advice: ({ items }) =>
    items.length > 0 ? '\nDecide with `charter approve ID` or `charter reject ID`.' : undefined,
};

export const show: Handling<'show'> = { render: (item) => describe(item) };

const settlement = {
  subject: async ({ input, client }: Call<'approve' | 'reject'>): Promise<string> =>
    describe(await client.show({ id: input.id })),
  render: ({ id, state, about }: Settlement): string => oneLine(`${state} ${id}, about ${about}`),
  advice: ({ id, version, patch }: Settlement): string | undefined =>
    patch
      ? `Nothing has changed yet. In the charter folder, run \`charter patch ${id} | patch -p1\`, and commit.`
      : version
        ? `It holds from now on, as version ${version}. \`charter pull\` writes it into your folder.`
        : undefined,
};

export const approve: Handling<'approve'> = settlement;
export const reject: Handling<'reject'> = settlement;
