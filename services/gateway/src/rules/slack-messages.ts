import { escapeForSlack } from '@charter/connectors';
import type { OutputOf, QueueItem, verbs } from '@charter/contracts';
import { oneLine, visible } from '@charter/plain-text';

export type Done = OutputOf<typeof verbs.done>['items'];

export interface SlackMessage {
  text: string;
  blocks: object[];
}

/** Well within what Slack takes in one message. */
const SHOWN_CHARACTERS = 8_000;
const DIGEST_LINES = 30;

/** Slack reads no markup and no mention in these. */
const words = (text: string, bold = false): object => ({
  type: 'text',
  text,
  ...(bold && { style: { bold } }),
});
const line = (...elements: object[]): object => ({ type: 'rich_text_section', elements });

function clipped(text: string, most: number): string {
  return text.length > most ? `${text.slice(0, most).toWellFormed()}…` : text;
}

function message(title: string, parts: object[], buttons: object[] = []): SlackMessage {
  const heading = clipped(oneLine(title), 1_000);
  const blocks: object[] = [{ type: 'rich_text', elements: [line(words(heading, true)), ...parts] }];
  if (buttons.length > 0) blocks.push({ type: 'actions', elements: buttons });
  return { text: escapeForSlack(heading), blocks };
}

function button(text: string, id: string, rest: object): object {
  return { type: 'button', text: { type: 'plain_text', text }, action_id: id, ...rest };
}

/** It offers Approve only where it can show all that would be approved. */
export function asking(item: QueueItem, consoleUrl: string | undefined): SlackMessage {
  const { id, summary, owner, task, rule, reason, price, quorum, args, observed, details } = item;
  const facts = {
    For: owner,
    Task: task,
    Rule: rule,
    Why: reason,
    Price: price && `$${price}`,
    Quorum: quorum,
    Item: id,
  };
  const parts = Object.entries(facts).flatMap(([name, value]) =>
    value ? [line(words(`${name}: `, true), words(clipped(oneLine(String(value)), 500)))] : [],
  );
  const exact = args ? (observed ? { arguments: args, observed } : args) : details;
  const shown = exact ? visible(JSON.stringify(exact, null, 2)) : '';
  const fits = shown.length <= SHOWN_CHARACTERS && oneLine(summary).length <= 1_000;
  if (!fits)
    parts.push(
      line(words('It is too long to show here, so approve it in the console or with `charter approve`.')),
    );
  else if (shown) parts.push({ type: 'rich_text_preformatted', elements: [words(shown)] });
  return message(summary, parts, [
    ...(fits ? [button('Approve', 'approve', { value: id, style: 'primary' })] : []),
    button('Reject', 'reject', { value: id, style: 'danger' }),
    ...(consoleUrl ? [button('Open', 'open', { url: new URL(`/#/queue/${id}`, consoleUrl).href })] : []),
  ]);
}

/** The arguments go with the buttons, so Slack keeps no copy of them. */
export function settled({ id, summary, ending }: Ending): SlackMessage {
  return message(summary, [line(words(`${clipped(oneLine(ending), 500)} (${id})`))]);
}

export function digest(items: Done, more: boolean): SlackMessage {
  const lines = items
    .slice(0, DIGEST_LINES)
    .map(({ summary, state }) => line(words(`${clipped(oneLine(summary), 200)} (${state})`)));
  const parts: object[] = [{ type: 'rich_text_list', style: 'bullet', elements: lines }];
  if (items.length > DIGEST_LINES) parts.push(line(words('`charter done` lists the rest.')));
  return message(`Done without you: ${items.length}${more ? ' or more' : ''}`, parts);
}

export interface Ending {
  id: string;
  summary: string;
  ending: string;
}

/** The first that an item has is how it ended: part of a quorum may approve what is then rejected. */
const VERDICTS: Record<string, string> = {
  'rejected-by': 'Rejected',
  'approved-by': 'Approved',
  'accepted-by': 'Approved',
  'settled-by': 'Settled',
};

/** How an item ended, from its place in the audit graph. */
export function endingOf(id: string, graph: OutputOf<typeof verbs.why> | undefined): Ending {
  const { nodes = [], edges = [] } = graph ?? {};
  const own = edges.filter(({ from }) => from === id);
  const subject = own.find(({ type }) => type === 'covers')?.to ?? id;
  const summary = nodes.find((node) => node.id === subject)?.label ?? id;
  const state = nodes[0]?.label ?? '';
  if (state.startsWith('stale')) return { id, summary, ending: `It went ${state}` };
  const verdict = Object.keys(VERDICTS).find((type) => own.some((edge) => edge.type === type));
  if (!verdict || state === 'waiting') return { id, summary, ending: 'Settled' };
  const people = own.filter(({ type }) => type === verdict).map(({ to }) => to.replace(/^member:/, ''));
  return { id, summary, ending: `${VERDICTS[verdict]} by ${people.join(' and ')}` };
}
