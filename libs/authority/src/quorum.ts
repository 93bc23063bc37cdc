import { mayDecide, quorumOf, type Approvers } from '@charter/contracts';
import type { Control } from './control.ts';
import { standingOf } from './standing.ts';

/** Whether one more approval is enough, beside those of the people who came `before` and may still decide. */
export function completesQuorum(
  control: Control,
  workspace: string,
  approvers: Approvers,
  before: readonly string[] = [],
): boolean {
  const standing = before.filter((principal) => {
    const name = principal.slice('member:'.length);
    const held = standingOf(control, name, workspace);
    return held && mayDecide({ kind: 'member', ...held }, approvers);
  });
  return standing.length + 1 >= quorumOf(approvers);
}
