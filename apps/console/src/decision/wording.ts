import type { QueueItem } from '@charter/contracts';
import { words } from '../format.ts';

interface Wording {
  name: string;
  approve: string;
  reject: string;
  /** The label of the note that goes with an approval. */
  note: string;
}

/** By the first part of an item's id. */
const WORDINGS: Record<string, Partial<Wording>> = {
  prp: { name: 'Proposal', approve: 'Accept', reject: 'Decline' },
  qst: { name: 'Question', approve: 'Answer', reject: 'Decline', note: 'Your answer' },
  cnc: { name: 'Concern', approve: 'Acknowledge', reject: 'Dismiss' },
  att: { approve: 'Acknowledge', reject: 'Object' },
  dlb: { name: 'Dispute' },
  act: { name: 'Unknown' },
};

export function kindOf(id: string): string {
  return id.split('_', 1)[0] ?? '';
}

export function wordingOf({ id, kind }: QueueItem): Wording {
  const name =
    { 'assumption-changed': 'Assumption', 'priority-change': 'Priority' }[kind as string] ?? words(kind);
  return { name, approve: 'Approve', reject: 'Reject', note: 'A note (optional)', ...WORDINGS[kindOf(id)] };
}

/** The permission is shown beside the title, so a call's title leaves it out. */
export function titleOf({ kind, agent, action, summary }: QueueItem): string {
  return kind === 'approval' && action ? `${agent} wants to run ${action}` : summary;
}
