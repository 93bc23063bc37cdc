import { parseCharter, type Charter } from '@charter/charter';
import { expect, test } from '@jest/globals';
import { TrackRecord } from './track-record.ts';

const { charter } = parseCharter({
  'charter.yaml': `
org: acme
members: { louis: { tier: executive } }
trust: { promote: { approvals: 2, outcomes: 1 } }
agents: { coder: { permissions: [{ allow: "harness:run:*" }] } }
`,
}) as { charter: Charter };

const call = { action: 'harness:Bash', permission: 'harness:run:make', args: {}, effect: true, price: 0 };
const deed = (id, stopped) => ({ ...call, id, agent: 'coder', workspace: 'default', at: 1, stopped });

test('the last approval earns the promotion before its call has started, unlike praise for a call that never ran', () => {
  const record = new TrackRecord(charter, 'default', [], 2);
  const readiness = () => record.readinessOf(record.all()[0]!);
  record.add({ id: 'first', kind: 'approved', at: 1 }, deed('first', false));
  record.add({ id: 'praise', kind: 'succeeded', at: 1 }, deed('first', false));
  record.add({ id: 'empty praise', kind: 'succeeded', at: 1 }, deed('denied', true));
  expect(readiness()).toEqual({ readiness: '1 of 2 clean approvals, 1 of 1 good outcomes' });

  record.add({ id: 'second', kind: 'approved', at: 1 }, deed('second', true));
  expect(readiness().earned?.edits).toMatchObject([{ pattern: 'harness:run:make', stage: 2 }]);
});
