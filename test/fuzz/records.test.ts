import { hash } from 'node:crypto';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { verbs } from '@charter/contracts';
import { lineOf, readLine } from '@charter/proofs';
import { afterAll, expect, test } from '@jest/globals';
import * as fc from 'fast-check';
import { Failure } from '../../apps/cli/src/exit.ts';
import { runsIn } from '../../apps/cli/src/local/recorded-runs.ts';
import { ExportCheck } from '../../libs/replay/src/verify/export.ts';
import { deliveriesIn } from '../../services/gateway/src/rules/deliveries.ts';
import { damaged, misshapen, runs, unlessRefused } from './fuzz.ts';

const JSON_PIECES = ['{', '}', '[', ']', ',', ':', 'null', '1e999', '\\u', '%', '&payload='];
const spoilt = (value) =>
  fc.oneof(
    misshapen(value).map((one) => JSON.stringify(one)),
    damaged(JSON.stringify(value), JSON_PIECES),
  );

test.each([
  [
    'github',
    {
      action: 'created',
      repository: { full_name: 'a/b' },
      issue: { number: 1, pull_request: {} },
      comment: { body: 'a' },
      sender: { login: 'a' },
    },
  ],
  [
    'slack',
    {
      type: 'event_callback',
      event_id: 'E',
      api_app_id: 'A',
      authorizations: [{ is_bot: true, user_id: 'U' }],
      event: { type: 'message', channel: 'C', user: 'U' },
    },
  ],
  ['cloudevents', [{ specversion: '1.0', source: '/a', id: '1', type: 'a.b', subject: 'c', data: { a: 1 } }]],
])('a webhook from %s is refused, or gives events with an id and a type', async (kind, sound) => {
  const headers = fc.record(
    {
      'content-type': fc.constantFrom(
        'application/json',
        'application/x-www-form-urlencoded',
        'text/plain',
        ';',
      ),
      'ce-specversion': fc.constantFrom('1.0', '%'),
    },
    { requiredKeys: [] },
  );
  const always = {
    'x-github-event': 'issue_comment',
    'x-github-delivery': '1',
    'ce-id': '1',
    'ce-source': 'a',
    'ce-type': 'a',
  };
  await fc.assert(
    fc.property(
      headers,
      fc.oneof(
        spoilt(sound).map((text) => Buffer.from(text)),
        fc.uint8Array(),
      ),
      (some, body) => {
        const found = unlessRefused(() =>
          deliveriesIn('a', { kind }, { headers: { ...always, ...some }, body }),
        );
        for (const one of found ?? [])
          expect(one).toMatchObject({ id: expect.stringMatching(/[^]/), type: expect.stringMatching(/[^]/) });
      },
    ),
    runs(500),
  );
});

const event = {
  id: 'e',
  stream: 'control',
  revision: 0,
  type: 'pause.set',
  v: 1,
  at: 1,
  workspace: 'a',
  principal: 'member:a',
  actor: 'member:a',
  previous: null,
  facts: { agent: 'a' },
};
const hashed = (data) => lineOf({ index: 0, hash: hash('sha256', data, 'base64url'), data });

test('a damaged line of an export never reads as another event', async () => {
  const data = JSON.stringify(event);
  await fc.assert(
    fc.property(damaged(hashed(data), JSON_PIECES), (line) => {
      let read = data;
      try {
        read = readLine(line).data;
      } catch (error) {
        expect(error.message).toMatch(/edited|reformatted/);
      }
      expect(read).toBe(data);
    }),
    runs(500),
  );
});

test('no unsigned export verifies, or makes the verifier throw', async () => {
  const signed = {
    statement: '{"kind":"checkpoint","size":1,"root":"a","at":1,"keys":[]}',
    key: 'a',
    signature: 'a',
  };
  const markers = [
    { checkpoint: signed },
    { period: signed },
    { skipped: { index: 0, level: 0, hash: 'a'.repeat(43) } },
  ];
  const line = fc.oneof(spoilt(event).map(hashed), ...markers.map(spoilt));
  await fc.assert(
    fc.property(fc.array(line, { maxLength: 2 }), (lines) => {
      const check = new ExportCheck({ keys: [] });
      const finding = lines.reduce((fault, one) => fault ?? check.take(one), undefined) ?? check.finish();
      check[Symbol.dispose]();
      expect(finding.ok).toBe(false);
    }),
    runs(300),
  );
});

const dir = mkdtempSync(join(tmpdir(), 'charter-fuzz-'));
afterAll(() => rmSync(dir, { recursive: true }));

test('a file of runs is refused with its place, or gives runs that the server takes, with the outcome written', async () => {
  const file = join(dir, 'runs.jsonl');
  const sound = {
    ok: false,
    task_id: 1,
    messages: [{ tool_calls: [{ function: { name: 'refund', arguments: '{"a":1}' } }] }],
  };
  await fc.assert(
    fc.asyncProperty(spoilt(sound), async (text) => {
      writeFileSync(file, text);
      const found = await Array.fromAsync(runsIn(file, 'crm')).catch((error) => {
        expect([error instanceof Failure, error.message]).toEqual([true, expect.stringContaining(file)]);
        return [];
      });
      expect(verbs.importRuns.input.safeParse({ runs: found }).error).toBeUndefined();
      for (const { ok } of found) expect(ok).toBe(text.includes('"ok":true'));
    }),
    runs(300),
  );
});
