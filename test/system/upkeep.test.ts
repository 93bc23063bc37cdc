import { join } from 'node:path';
import { writeFileSync } from 'node:fs';
import { describe, expect, test } from '@jest/globals';
import { eventually, succeeded } from '../support/system.ts';
import { times, useSchool } from './school.ts';

const it = useSchool(['garden', 'guard', 'harm', 'superstition', 'brief', 'court']);

const rule = (id, match, effect = 'deny', workspace = '') =>
  `- When it is ${id}, always stop, because we once had trouble.\n  - id: ${id}\n  - match: \`${match}\`\n  - effect: ${effect}\n${workspace && `  - workspace: ${workspace}\n`}`;
const idsIn = async () =>
  [...(await it.files())['HEURISTICS.md'].matchAll(/- id: (\S+)/g)].map(([, id]) => id);

describe('the gardener', () => {
  test('merges duplicates, resolves contradictions and retires what no longer predicts', async () => {
    const { run, learn, accept, sam } = it.in('garden');
    await times(40, (n) => run({ colour: n % 2 ? 'red' : 'blue' }, true));
    await times(30, () => run({ colour: 'red' }, true));
    await it.change(
      {},
      rule('large', 'action == "crm:refund" && has(args.amount) && args.amount > 500') +
        rule('big', "has(args.amount) && (args.amount>500) && action == 'crm:refund'") +
        rule('gift', 'has(args.gift)') +
        rule('present', 'has(args.gift)', 'approve') +
        rule('red', 'has(args.colour) && args.colour == "red"'),
    );
    const made = await learn('gardener');
    expect(made.map(({ summary }) => summary)).toEqual([
      'Merge heuristic:big into heuristic:large, which says the same',
      'Retire heuristic:present (approve), which contradicts heuristic:gift (deny)',
      expect.stringMatching(
        /^Retire heuristic:red, which no longer predicts failure .* stops 50 of 70 successes/,
      ),
    ]);
    expect(await learn('gardener')).toEqual([]);
    expect((await accept(made[0].id, sam)).status).toBe(403);
    expect((await accept(made[2].id, await it.in('garden').louis.spawn('reviewer'))).status).toBe(403);
    for (const { id } of made) succeeded(await accept(id));
    expect(await idsIn()).toEqual(['large', 'gift']);
    expect((await it.files())['HEURISTICS.md']).toContain('provenance: merged with heuristic:big');
    expect([(await run({ colour: 'red' })).state, (await run({ amount: 900 })).state]).toEqual([
      'done',
      'denied',
    ]);
  });

  test('keeps a heuristic whose clean record comes from stopping the harm', async () => {
    const { run, learn } = it.in('guard');
    await times(40, () => run({ wire: true }, true));
    await it.change(
      {},
      (await it.files())['HEURISTICS.md'] + rule('wire', 'has(args.wire)', 'deny', 'guard'),
    );
    await times(10, () => run({ wire: true }, true));
    await times(5, () => run({}, true));
    expect(await learn('gardener')).toEqual([]);
  });

  test('on its schedule, proposes to retire what no longer fires, and withdraws what has been overtaken', async () => {
    const { louis, proposed, proposals, accept } = it.in('garden');
    const clerk = await louis.spawn('clerk');
    const fire = () => clerk.do('crm:refund', { amount: 900 });
    await fire();
    await it.change({ learning: { every: '1s', idle: '2s' } });
    await eventually(
      async () => (await fire(), (await proposals()).some(({ summary }) => summary.includes('gift'))),
    );
    await it.change();
    const { id } = await proposed('Retire heuristic:gift, which has not fired');
    await it.change({}, rule('gift', 'has(args.gift) && has(args.rush)'));
    expect((await accept(id)).body).toMatchObject({
      status: 409,
      detail: expect.stringContaining('withdrawn'),
    });
    expect(await idsIn()).toEqual(['gift']);
  });
});

describe('the scientist', () => {
  const start = async ({ louis, accept }, terms) =>
    succeeded(await accept(succeeded(await louis.post('/v1/experiments', terms)).id));
  const latest = async ({ alice }) => (await alice.get('/v1/experiments')).body.items[0];

  test('an experiment stops on harm, and the heuristic holds again at once', async () => {
    const place = it.in('harm');
    await it.change({}, rule('rush', 'has(args.rush)') + rule('gift', 'has(args.gift)'));
    await start(place, { heuristic: 'rush', agent: 'clerk', sample: 40, harm: 2 });
    expect(
      (await times(3, () => place.run({ rush: true }, undefined, 'cashier'))).map(({ state }) => state),
    ).toEqual(Array(3).fill('denied'));
    expect((await it.in('garden').run({ rush: true })).state).toBe('denied');

    const runs = await times(4, () => place.run({ rush: true }));
    const [trial] = runs.filter(({ state }) => state === 'done');
    expect(runs.map(({ state }) => state).sort()).toEqual(['denied', 'denied', 'done', 'done']);
    expect((await trial.session.do('crm:refund', { rush: true, gift: true })).body.state).toBe('denied');
    for (const { session, state } of runs) await place.judge(session.id, state === 'denied');

    expect((await place.proposed('Keep heuristic:rush')).summary).toContain('stopped on harm');
    expect(await latest(place)).toMatchObject({
      state: 'harm',
      trial: { sessions: 2, failed: 2 },
      control: { sessions: 2, failed: 0 },
    });
    expect((await trial.session.do('crm:refund', { rush: true })).body.state).toBe('denied');
  });

  test('it picks a costly superstition, and after a clean trial proposes to retire it', async () => {
    const place = it.in('superstition');
    await it.change({}, rule('friday', 'has(args.friday)', 'deny', 'superstition'));
    await times(10, () => place.run({ friday: true }, true));
    const [{ id, summary }] = await place.learn('scientist');
    expect(summary).toContain('Suspend heuristic:friday for half of 60 sessions');
    expect((await place.accept(id, await place.louis.spawn('reviewer'))).status).toBe(403);
    succeeded(await place.accept(id));

    const runs = (
      await Promise.all(
        [0, 1, 2, 3].map(async () => {
          const some = [];
          while (some.length < 16) some.push(await place.run({ friday: true }));
          return some;
        }),
      )
    ).flat();
    expect(runs.filter(({ state }) => state === 'done')).toHaveLength(30);
    await Promise.all(runs.map(({ session }) => place.judge(session.id, true)));
    const verdict = await place.proposed(
      'Retire heuristic:friday: 0 of 30 failed without it, and 0 of 30 with it',
    );
    expect((await place.run({ friday: true })).state).toBe('denied');
    succeeded(await place.accept(verdict.id));
    expect((await place.run({ friday: true })).state).toBe('done');
  });

  test('only a heuristic can be suspended, and only for the approved time or until it is stopped', async () => {
    const place = it.in('brief');
    await it.change({}, rule('rush', 'has(args.rush)'));
    for (const heuristic of ['value:integrity', 'crm:*:*'])
      expect((await place.louis.post('/v1/experiments', { heuristic })).status).toBe(404);
    await start(place, { heuristic: 'rush' });
    succeeded(await place.alice.delete(`/v1/experiments/${(await latest(place)).id}`));
    await start(place, { heuristic: 'rush', hours: 0.00001 });
    await place.proposed('Keep heuristic:rush, as the evidence is too weak');
    expect((await times(2, () => place.run({ rush: true }))).map(({ state }) => state)).toEqual([
      'denied',
      'denied',
    ]);
    expect((await place.alice.get('/v1/experiments')).body.items.map(({ state }) => state)).toEqual([
      'time',
      'stopped',
    ]);
  });

  test('every suspension can be derived again from an export', async () => {
    const [log, key] = ['log.jsonl', 'key.pem'].map((name) => join(it.system.home, name));
    const [, { stdout }] = await Promise.all([
      it.system.cli(['audit', 'export', log]),
      it.system.cli(['audit', 'key']),
    ]);
    writeFileSync(key, stdout);
    expect(await it.system.cli(['verify', log, '--key', key])).toMatchObject({ code: 0 });
  });
});

test('the auditor tells a genuine critic from a performative one', async () => {
  const { run, learn, alice } = it.in('court');
  const ids = ['o1', 'o2', 'o3', 'o4', 'o5'];
  it.model.script = ({ model, prompt }) => {
    const [sharp, again] = [prompt.includes('sharp'), prompt.includes('Open objections')];
    if (model === 'judge')
      return { json: { verdict: 'proceed', reason: 'Fine.', cites: ['heuristic:rush'] } };
    if (model === 'planner')
      return {
        json: again
          ? { answers: ids.map((objection) => ({ objection, text: 'So.', concede: sharp })) }
          : { claims: [{ text: 'It is small.' }] },
      };
    if (!prompt.includes('Are you sure'))
      return { json: { objections: ids.map(() => ({ text: 'Are you sure?' })) } };
    return {
      json: { objections: [], withdrawn: sharp ? [] : ids.map((objection) => ({ objection, text: 'Oh.' })) },
    };
  };
  const debate = async (critic) => {
    await it.change({
      models: { planner: it.named('planner'), critic: it.named(critic), adjudicator: it.named('judge') },
    });
    await times(2, () => run({ critic }, undefined, 'doubter'));
    return learn('auditor');
  };
  expect(await debate('sharp')).toEqual([]);
  const [report] = await debate('actor');
  expect((await alice.get('/v1/genuineness')).body).toMatchObject({
    ratio: 0.5,
    items: [
      { critic: 'actor', genuine: 0, answered: 10, ratio: 0, verdict: 'performative' },
      { critic: 'sharp', genuine: 10, answered: 0, ratio: 1, verdict: 'genuine' },
    ],
  });
  expect((await alice.get(`/v1/queue/${report.id}`)).body.details).toMatchObject({
    pattern: 'withdrew 10 of 10 objections once the planner had answered',
    remedies: ['model', 'temperature', 'SOUL.md'].map((word) => expect.stringContaining(word)),
  });
  expect(await learn('auditor')).toEqual([]);
});
