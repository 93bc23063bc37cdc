import { createPublicKey } from 'node:crypto';
import { Readable } from 'node:stream';
import type { Client } from '@charter/client';
import { verifyExport } from '@charter/replay';
import { offScript } from './expectations.ts';
import type { Screen } from './screen.ts';

/** One path through the answer to `why`: an edge, and the type of record that it leads to. */
const TRAIL = [
  ['matched', 'heuristic'],
  ['learnt-from', 'outcome'],
  ['outcome-of', 'action'],
  ['required', 'approval'],
  ['approved-by', 'member'],
] as const;

export async function explain(screen: Screen, you: Client, action: string): Promise<void> {
  await screen.scene('Why was it stopped?');
  await screen.line('you', `charter why ${action}`);
  const { nodes, edges } = await you.why({ id: action });
  let from = action;
  for (const [relation, type] of TRAIL) {
    const onward = edges.filter((edge) => edge.from === from && edge.type === relation).map(({ to }) => to);
    const node =
      nodes.find((each) => each.type === type && onward.includes(each.id)) ??
      offScript(`no ${type} explains ${from}`);
    await screen.line(`  └ ${relation.replace('-', ' ')}`, `${type}: ${node.label.replace(/^\S+ on /, '')}`);
    from = node.id;
  }
  await screen.aside(`That is one path through the ${nodes.length} records that it gives.`);
}

export async function prove(screen: Screen, you: Client): Promise<void> {
  await screen.scene('An export and a public key prove it, offline');
  let text = '';
  for (let page = await you.exportLog(); ; page = await you.exportLog({ cursor: page.next })) {
    text += page.lines;
    if (!page.next) break;
  }
  const trust = { keys: [createPublicKey((await you.auditKey()).key)] };
  const whole = await verifyExport(Readable.from([text]), trust);
  if (!whole.ok) offScript(whole.reason);
  await screen.line('you', 'charter verify', { word: 'verified', tone: 'good' });
  await screen.aside(
    `${whole.events} events are intact, and ${whole.actions} authorisations follow from the rules.`,
  );
  const forged = await verifyExport(Readable.from([text.replace('20 minutes', '2 minutes')]), trust);
  if (forged.ok) offScript('an altered export was verified');
  await screen.line('you', 'change “20 minutes” to “2 minutes”, and try again', {
    word: 'refused',
    tone: 'stopped',
  });
  await screen.aside(`It points at line ${forged.line}.`);
}
