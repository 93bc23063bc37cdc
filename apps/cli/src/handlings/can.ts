import { EXIT } from '../exit.ts';
import { oneLine } from '../terminal/output.ts';
import type { Handling } from '../verbs/handling.ts';

const EXIT_BY_DECISION = { auto: EXIT.done, approve: EXIT.needsApproval, deny: EXIT.denied };

export const can: Handling<'can'> = {
  render: ({ decision, reason, rule }) =>
    oneLine(`${decision}: ${reason}${rule && !reason.includes(rule) ? ` (rule ${rule})` : ''}`),
  exitCode: ({ decision }) => EXIT_BY_DECISION[decision],
};
