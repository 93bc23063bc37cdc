import { createPublicKey, generateKeyPairSync, hash } from 'node:crypto';
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { commitmentTo, leafHash, lineOf, markerLine, rootOfLeaves, signStatement } from '@charter/proofs';
import { verifyExport, verifyRecords } from '@charter/replay';
import { createKeys, openVault, rotateKey, Signer } from '@charter/vault';
import { beforeAll, describe, expect, test } from '@jest/globals';
import * as fc from 'fast-check';
import { succeeded } from '../support/system.ts';
import { exportOf, verifySystem } from '../support/verify.ts';
import { useShop } from '../system/shop.ts';

const it = useShop({ topology: 'embedded' });
const hashOf = (data) => hash('sha256', data, 'base64url');
const ids: Record<string, string> = {};
let lines: string[];
let signer: Signer;
let keysDir: string;

const verify = (some, trust = {}) =>
  verifyExport([some.join('\n')], { keys: [createPublicKey(signer.publicKey)], ...trust });
const exported = async () => (await Array.fromAsync(exportOf(it.louis))).join('').trim().split('\n');
const closing = (some) => JSON.parse(some.at(-1)).checkpoint;
const failure = (reason, more = {}) => ({ ok: false, reason: expect.stringMatching(reason), ...more });

beforeAll(async () => {
  const clerk = await it.system.spawn('clerk', { budget: 1 });
  const child = await clerk.spawn('helper', { permissions: ['crm:read:orders/*'], timeout: 60 });
  const cashier = await it.system.spawn('cashier');
  const note = async (name, reply) => void (ids[name] = (await reply).body.id);
  await note('read', child.do('crm:order', { order: '1' }, 'first'));
  await note('reread', child.do('crm:order', { order: '2' }, 'second'));
  await note('refund', clerk.do('crm:refund', { order: '1', amount: 20 }));
  await note('lookup', clerk.do('crm:lookup', { name: 'ann' }));
  await note('limited', cashier.do('crm:refund', { order: '1', amount: 1500 }));
  await note('large', clerk.do('crm:refund', { order: '1', amount: 900 }));
  succeeded(await it.approve(it.alice, ids.large.replace('act', 'apr')));
  await it.ended(ids.large);
  await note('denied', clerk.do('crm:purge', { what: 'all' }));
  succeeded(await it.louis.post('/v1/pause', { agent: 'cashier' }));
  succeeded(await it.louis.delete(`/v1/sessions/${child.id}`));
  Object.assign(ids, { clerk: clerk.id, child: child.id });
  lines = await exported();
  keysDir = join(it.system.data, 'keys');
  signer = Signer.load(keysDir);
});

/** What someone with the database and the signing key could make: every hash and signature is right. */
function forge(change, by = signer) {
  const log = lines.slice(0, -1).map((line) => JSON.parse(line));
  const find = (type, name?) =>
    log.find(
      ({ event: { type: its, facts } }) =>
        its === type &&
        (!name || [facts.id, facts.about].includes(ids[name]) || (!facts.id && facts.session === ids[name])),
    );
  const remove = (...records) => records.map((record) => log.splice(log.indexOf(record), 1)[0]);
  const last = (name) => log.push(...remove(find('action.authorised', name), find('action.finished', name)));
  change({ log, find, remove, last, run: (name) => find('action.authorised', name) });

  const heads = new Map();
  const disclosures = log.map(({ event, salt, content, erased }, index) => {
    const opened = content && { salt, json: JSON.stringify(content) };
    const [revision, previous] = heads.get(event.stream) ?? [0, null];
    const sealed = opened ? { ...event.sealed, digest: commitmentTo(opened) } : event.sealed;
    const data = JSON.stringify({ ...event, revision, previous, sealed });
    heads.set(event.stream, [revision + 1, hashOf(data)]);
    return { index, hash: hashOf(data), data, content: erased ? 'erased' : opened };
  });
  const root = rootOfLeaves(disclosures.map(({ hash }) => leafHash(hash)));
  const statement = { ...JSON.parse(closing(lines).statement), size: log.length, root };
  return [...disclosures.map(lineOf), markerLine({ checkpoint: signStatement(by, statement) })];
}

describe('guarantee 11: an altered export fails', () => {
  const place = () => fc.nat(lines.length - 2);
  const holds = (...args) => fc.assert(fc.asyncProperty(...args), { seed: 11, numRuns: 150 });

  test('the export verifies as it is, rehashed, in any pieces, and from its records', async () => {
    expect(await verify(lines)).toMatchObject({ ok: true, actions: 6, approved: 1 });
    expect(forge(() => {})).toEqual(lines);
    const pieces = lines.join('\n').match(/[^]{1,7}/g);
    expect((await verifyExport(pieces, { keys: [createPublicKey(signer.publicKey)] })).ok).toBe(true);
    const vault = await openVault(`sqlite:${join(it.system.data, 'vault.db')}`);
    const finding = await verifyRecords(
      await it.system.records(),
      { keys: vault.contentKeys(keysDir) },
      signer,
    );
    await vault.close();
    expect(finding).toMatchObject({ ok: true, actions: 6 });
  });

  test('any edited character is found, on its line', () =>
    holds(fc.nat(lines.length - 1), fc.noBias(fc.nat()), async (at, seed) => {
      const column = seed % lines[at].length;
      const edited =
        lines[at].slice(0, column) + (lines[at][column] === '1' ? '2' : '1') + lines[at].slice(column + 1);
      expect(await verify(lines.with(at, edited))).toMatchObject({ ok: false, line: at + 1 });
    }));

  test('a removed, repeated or reordered event is found, where it first shows', () =>
    holds(place(), place(), async (one, other) => {
      expect(await verify(lines.toSpliced(one, 1))).toMatchObject(failure(/removed/, { line: one + 1 }));
      expect(await verify(lines.toSpliced(one, 0, lines[one]))).toMatchObject({ ok: false, line: one + 2 });
      if (one === other) return;
      const swapped = lines.with(one, lines[other]).with(other, lines[one]);
      expect(await verify(swapped)).toMatchObject(failure(/moved/, { line: Math.min(one, other) + 1 }));
    }));

  test('the last entries cannot be removed, with or without the checkpoint', async () => {
    for (let kept = 0; kept < lines.length - 1; kept++) {
      expect(await verify(lines.slice(0, kept + 1))).toMatchObject(failure(/does not end with a checkpoint/));
      expect(await verify([...lines.slice(0, kept), lines.at(-1)])).toMatchObject(failure(/removed/));
    }
    expect((await verify([])).ok).toBe(false);
  });

  test('an event that is well chained cannot be appended or rewritten without the key', async () => {
    const longer = forge(({ log, find }) => log.push(find('pause.set')));
    expect(await verify([...lines, longer.at(-2)])).toMatchObject(failure(/appended/));
    expect(await verify(longer.with(-1, lines.at(-1)))).toMatchObject(failure(/removed or added/));
    const rewrite = ({ find }) => (find('action.finished', 'read').content.result = 'other');
    expect(await verify(forge(rewrite).with(-1, lines.at(-1)))).toMatchObject(failure(/rewritten/));
    const stranger = new Signer(generateKeyPairSync('ed25519').privateKey);
    expect(await verify(forge(rewrite, stranger))).toMatchObject(failure(/not your key/));
  });

  test('content cannot be dropped, or passed off as erased or withheld', async () => {
    const at = lines.findIndex((line) => line.includes('"amount":20'));
    for (const [ending, reason] of [
      ['}', /missing/],
      [',"erased":true}', /no such erasure/],
      [',"withheld":true}', /removed after/],
    ]) {
      const stripped = lines.with(at, lines[at].replace(/,"salt":.*/, ending));
      expect(await verify(stripped)).toMatchObject(failure(reason, { line: at + 1 }));
    }
  });

  test('an earlier checkpoint shows history that the holder of the key rewrote or shortened', async () => {
    const earlier = closing(lines);
    const rewritten = forge(({ find }) => (find('action.finished', 'read').content.result = 'other'));
    const shortened = forge(({ log }) => log.splice(-2));
    for (const [log, reason] of [
      [rewritten, /rewritten/],
      [shortened, /shortened/],
    ]) {
      expect((await verify(log)).ok).toBe(true);
      expect(await verify(log, { earlier })).toMatchObject(failure(reason));
    }
  });
});

describe('guarantee 11: a correctly hashed and signed log fails if an action ran without authority', () => {
  const facts = (record) => record.event.facts;
  const resign = (record, change) => {
    const grant = JSON.parse(facts(record).signed.statement);
    change(grant);
    facts(record).signed = signer.sign(JSON.stringify(grant));
  };
  const erase = (log, record) => {
    Object.assign(record, { content: undefined, erased: true });
    const { key } = record.event.sealed;
    log.push({
      event: {
        ...log[0].event,
        stream: `erasure-${key}`,
        type: 'content.erased',
        facts: { key, why: 'request' },
      },
    });
  };

  test.each([
    [
      'a rule denies it',
      'refund',
      /denies/,
      ({ run }) => (facts(run('refund')).permission = 'crm:refund:secret/1'),
    ],
    [
      'its arguments needed approval',
      'refund',
      /asks for an approval/,
      ({ run }) => (run('refund').content.args.amount = 900),
    ],
    [
      'only its parent held it',
      'read',
      /not named/,
      ({ run }) => (facts(run('read')).permission = 'crm:lookup:ann'),
    ],
    [
      'it was over budget',
      'lookup',
      /budget has \$1 left/,
      ({ run }) => (facts(run('lookup')).price = 4_750_000),
    ],
    ['its session had timed out', 'read', /timed out/, ({ run }) => (run('read').event.at += 60_000)],
    ['its session had ended', 'reread', /not open/, ({ last }) => last('reread')],
    [
      'its integration was another',
      'read',
      /integration/,
      ({ run }) => (facts(run('read')).definition = 'x.y'),
    ],
    [
      'it had no grant',
      'lookup',
      /grant/,
      ({ run }) => (facts(run('lookup')).grant = facts(run('refund')).grant),
    ],
    [
      'its idempotency key was used',
      'reread',
      /idempotency/,
      ({ run }) => (facts(run('reread')).key = facts(run('read')).key),
    ],
    [
      'its agent was paused',
      'limited',
      /paused/,
      ({ run, last, find }) => {
        facts(run('limited')).control = find('pause.set').event.revision;
        last('limited');
      },
    ],
    ['it ignored a pause', 'limited', /void/, ({ last }) => last('limited')],
    ['it was not counted', 'limited', /not counted/, ({ find, remove }) => remove(find('limit.used'))],
    [
      'it passed a limit',
      'limited',
      /passed the limit/,
      ({ run, find }) => {
        run('limited').content.args.amount = facts(find('limit.used')).usage[0].amount = 2001;
      },
    ],
    ['nobody approved it', 'large', /no approval/, ({ find, remove }) => remove(find('approval.granted'))],
    [
      'the wrong person approved it',
      undefined,
      /maria had no right/,
      ({ find }) => {
        const approval = find('approval.granted');
        resign(approval, (grant) => (grant.approval.by = approval.event.principal = 'member:maria'));
      },
    ],
    [
      'its approval was not signed',
      undefined,
      /signature/,
      ({ find }) => {
        facts(find('approval.granted')).signed.signature = facts(find('grant.issued')).signed.signature;
      },
    ],
    [
      'its approval was for another call',
      'large',
      /not the call/,
      ({ run }) => (facts(run('large')).permission += '0'),
    ],
    ['its approval had expired', 'large', /ran out/, ({ run }) => (run('large').event.at += 3 * 86_400_000)],
    ['its approval was used', 'large', /no approval/, ({ log, run }) => log.push(run('large'))],
    ['it was never authorised', 'lookup', /No authorisation/, ({ run, remove }) => remove(run('lookup'))],
    [
      'its arguments were erased to hide it',
      'lookup',
      /denies/,
      ({ log, run }) => {
        facts(run('lookup')).permission = 'crm:lookup:secret/1';
        erase(log, run('lookup'));
      },
    ],
    [
      'its owner could not spawn it',
      undefined,
      /no right to spawn/,
      ({ find }) => (find('session.started', 'clerk').event.principal = 'member:carol'),
    ],
    [
      'it outlived its parent',
      undefined,
      /exceeds/,
      ({ find }) => (facts(find('session.started', 'child')).expiresAt *= 2),
    ],
    [
      'it claims a shadow period',
      'denied',
      /shadow/,
      ({ find }) => (find('action.denied').event.type = 'action.shadowed'),
    ],
    ...[
      ['an agent', (event) => (event.actor = ids.clerk)],
      ['a manager', (event) => (event.actor = event.principal = 'member:alice')],
    ].map(([who, sign]) => [
      `${who} rewrote the charter`,
      undefined,
      /no right to change the charter/,
      ({ log, find }) => {
        const copy = structuredClone(find('charter.applied'));
        sign(Object.assign(copy.event, { principal: 'member:louis' }));
        log.push(copy);
      },
    ]),
    [
      'an agent accepted its own promotion',
      undefined,
      /no right to accept/,
      ({ log, find }) => {
        const { event } = find('pause.set');
        const change = { edits: [{ op: 'promote' }] };
        const made = { id: 'prp_1', kind: 'charter', approvers: [['tier:executive']], change };
        const accepted = { id: 'prp_1', state: 'accepted' };
        log.push(
          { event: { ...event, sealed: undefined, type: 'proposal.made', facts: made } },
          {
            event: {
              ...event,
              sealed: undefined,
              type: 'proposal.settled',
              actor: ids.clerk,
              facts: accepted,
            },
          },
        );
      },
    ],
    [
      'a heuristic was suspended unasked',
      undefined,
      /Nobody had accepted/,
      ({ find }) => (find('pause.set').event.type = 'experiment.started'),
    ],
    [
      'an event is of an unknown version',
      undefined,
      /does not know/,
      ({ find }) => (find('pause.set').event.v = 2),
    ],
  ])('%s', async (_, action, reason, change) => {
    expect(await verify(forge(change))).toMatchObject(failure(reason, { action: ids[action] }));
  });
});

describe('rotating the signing key', () => {
  const act = async () => succeeded(await (await it.system.spawn('reader')).do('crm:order', { order: '1' }));

  test('invalidates nothing: either key verifies either export', async () => {
    await it.system.restart({ meanwhile: () => [1, 2].forEach(() => rotateKey(keysDir, 'signing')) });
    await act();
    const next = Signer.load(keysDir);
    const later = await exported();
    expect(await verify(later, { earlier: closing(lines) })).toMatchObject({
      ok: true,
      checkpoint: { key: next.keyId },
    });
    expect((await verifySystem(it.system, { earlier: closing(lines) })).actions).toBe(7);
    const { stdout } = await it.system.cli(['audit', 'key']);
    expect(stdout).toBe(next.publicKey + signer.publicKey);
  });

  test('a key that nobody endorsed must be given as well', async () => {
    await it.system.restart({
      meanwhile() {
        for (const file of ['signing.key', 'signing.pub']) rmSync(join(keysDir, file));
        createKeys(keysDir);
      },
    });
    await act();
    const later = await exported();
    const keys = [Signer.load(keysDir), signer].map(({ publicKey }) => createPublicKey(publicKey));
    expect(await verify(later)).toMatchObject(failure(/not your key/));
    expect(await verify(later, { keys: keys.slice(0, 1) })).toMatchObject(failure(/no succession/));
    expect((await verify(later, { keys })).ok).toBe(true);
  });
});
