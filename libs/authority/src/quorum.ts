import { mayDecide, type Approvers } from '@charter/contracts';
import type { Control } from './control.ts';
import { standingOf } from './standing.ts';
import type { Vote } from './tree.ts';

/** The approvals that still count towards a quorum. Whoever gave one that does not may approve again. */
export function standingVotes(
  control: Control,
  workspace: string,
  approvers: Approvers,
  counted: readonly Vote[] = [],
): Vote[] {
  return counted.filter(({ by, at, assumes }) => {
    const name = by.slice('member:'.length);
    const held = standingOf(control, name, workspace);
    return (
      held &&
      mayDecide({ kind: 'member', ...held }, approvers) &&
      at > (control.removedAt.get(name) ?? -Infinity) &&
      !assumes?.some((id) => control.broken.has(id))
    );
  });
}

/** A grant rests on whatever any of its approvers assumed. */
export function assumedBy(votes: readonly Pick<Vote, 'assumes'>[]): string[] | undefined {
  const ids = new Set(votes.flatMap(({ assumes = [] }) => assumes));
  return ids.size > 0 ? [...ids] : undefined;
}
