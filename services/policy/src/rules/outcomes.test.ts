import { initialTree } from '@charter/authority';
import { expect, test } from '@jest/globals';
import { isOutdated } from './outcomes.ts';

test.each([
  ['running', 'failed', true, false],
  ['unknown', 'failed', true, true],
  [undefined, 'failed', true, true],
  ['unknown', 'failed', false, false],
  ['unknown', 'done', true, false],
])(
  'at most once: while %s, a report of %s (resendable: %s) is outdated: %s',
  (state, outcome, resendable, outdated) => {
    const tree = initialTree();
    if (state) tree.actions.set('act_1', { state });
    expect(isOutdated(tree, { id: 'act_1', outcome, resendable })).toBe(outdated);
  },
);
