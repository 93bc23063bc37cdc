import type { QueueItem } from '@charter/contracts';
import { words } from '../format.ts';

interface Wording {
  name: string;
  approve: string;
  reject: string;
  /** The label of the note that goes with an approval. */
  note: string;
}

/** By an item's kind, and then by the first part of its id. */
const WORDINGS: Record<string, Partial<Wording>> = {
  'assumption-changed': { name: 'Assumption', approve: 'Keep relying on it', reject: 'Reconsider' },
  'priority-change': { name: 'Priority' },
  deadline: { name: 'Review', approve: 'Continue', reject: 'Reconsider' },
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
  const usual = { name: words(kind), approve: 'Approve', reject: 'Reject', note: 'A note (optional)' };
  return { ...usual, ...WORDINGS[kind], ...WORDINGS[kindOf(id)] };
}

/** The permission is shown beside the title, so a call's title leaves it out. */
export function titleOf({ kind, agent, action, summary }: QueueItem): string {
  return kind === 'approval' && action ? `${agent} wants to run ${action}` : summary;
}

/** What tells an item apart from others with its title. */
export function gistOf({ permission, reason, details }: QueueItem): string | undefined {
  return permission ?? (typeof details?.statement === 'string' ? details.statement : reason?.slice(0, 200));
}
