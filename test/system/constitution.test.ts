import { describe, expect, test } from '@jest/globals';
import { succeeded } from '../support/system.ts';
import { shop, useShop } from './shop.ts';

const it = useShop();

const VALUES =
  '# Values\n\n1. **Be honest.** Say what happened.\n2. **Be quick.** Do not keep people waiting.\n';
const HEURISTICS = `# Heuristics

- **No gift cards.** When a refund would go to a gift card, never send it, because it cannot be traced.
  - match: \`action == "crm:refund" && args.to == "gift-card"\`
  - effect: deny
  - provenance: the March fraud
- **Round sums.** When a refund is exactly 400, always ask, because it is the usual test amount.
  - match: \`action == "crm:refund" && args.amount == 400\`
  - effect: approve
- **Dossiers.** When buying a dossier, always get a second opinion, because most go unread.
  - action: crm:dossier
  - effect: challenge
- **Sales talk.** When quoting a price, always name the currency, because customers are abroad.
  - workspace: sales
`;

async function apply(files = {}) {
  const charter = shop(it.crm.url).replace('      clerk:\n', '      clerk:\n        domain: retail\n');
  const folder = {
    'charter.yaml': charter,
    'VALUES.md': VALUES,
    'HEURISTICS.md': HEURISTICS,
    'domains/retail/VALUES.md': '- **Keep the customer.** A sale is the start.\n',
    'agents/clerk/SOUL.md': '- **Count twice.** I check each sum.\n',
    'agents/clerk/IDENTITY.md': 'Brief and warm.\n',
    'agents/poet/SOUL.md': '- **Rhyme.** I answer in verse.\n',
    'skills/refunds/SKILL.md':
      '---\nname: refunds\ndescription: How to refund\n---\nLook the order up first.\n',
    ...files,
  };
  return succeeded(await it.system.apply(folder)).version;
}

const get = async (who, path) => succeeded(await who.get(path));
const refund = async (who, args) =>
  (await who.do('crm:refund', { order: '7', amount: 20, to: 'card', ...args })).body;

describe('injection at spawn', () => {
  test('the layers come in order, and the session records their versions', async () => {
    await apply();
    const clerk = await it.system.spawn('clerk', { task: 'Refund order 7', skills: ['refunds'] });
    const { text, layers } = await get(clerk, '/v1/prompt');
    expect(layers.map(({ name }) => name)).toEqual([
      'values',
      'values',
      'heuristics',
      'soul',
      'identity',
      'skill',
      'task',
    ]);
    expect(text).toMatch(
      /Be honest.*Keep the customer.*No gift cards.*Count twice.*Brief and warm.*Look the order up.*Refund order 7/s,
    );
    const [{ details }] = (await get(it.louis, `/v1/why/${clerk.id}`)).nodes;
    expect(Object.keys(details.constitution).sort()).toEqual([
      'HEURISTICS.md',
      'VALUES.md',
      'agents/clerk/IDENTITY.md',
      'agents/clerk/SOUL.md',
      'domains/retail/VALUES.md',
      'skills/refunds/SKILL.md',
    ]);
    const unknown = await it.louis.post('/v1/sessions', { agent: 'clerk', task: 'x', skills: ['refnds'] });
    expect(unknown.body.detail).toMatch(/no skill "refnds".*refunds/);
  });

  test('one apply reaches every later spawn, and leaves earlier prompts as they were', async () => {
    await apply();
    const before = await it.system.spawn('clerk');
    await apply({ 'VALUES.md': `${VALUES}3. **Be kind.** Assume good faith.\n` });
    expect((await get(before, '/v1/prompt')).text).not.toContain('Be kind');
    for (const agent of ['clerk', 'poet'])
      expect((await get(await it.system.spawn(agent), '/v1/prompt')).text).toContain('[value:be-kind]');
  });

  test('an agent that is only a soul holds nothing but what is delegated to it', async () => {
    await apply();
    const read = async (who) => (await who.do('crm:order', { order: '7' })).body.state;
    const clerk = await it.system.spawn('clerk');
    expect(await read(await it.system.spawn('poet'))).toBe('denied');
    expect(await read(await clerk.spawn('poet', { permissions: ['crm:read:orders/7'] }))).toBe('done');
  });

  test('an agent cannot shed its rules by leaving charter.yaml while its folder stays', async () => {
    const charter = shop(it.crm.url).replace('      reader:', '      browser:');
    const { status, body } = await it.system.apply({
      'charter.yaml': charter,
      'agents/reader/SOUL.md': 'I read.',
    });
    expect([status, body.detail]).toEqual([409, expect.stringContaining('Remove agents/reader too')]);
  });

  test('MCP, `spawn --` and `charter prompt` give the same text', async () => {
    await apply();
    const clerk = await it.system.spawn('clerk', { task: 'Sum up', skills: ['refunds'] });
    const { text } = await get(clerk, '/v1/prompt');
    const [mcp, spawned, shown] = await Promise.all([
      clerk.post(
        '/mcp',
        { jsonrpc: '2.0', id: 1, method: 'prompts/get', params: { name: 'constitution' } },
        { accept: 'application/json, text/event-stream' },
      ),
      it.system.cli([
        'spawn',
        'clerk',
        '--task',
        'Sum up',
        '--skill',
        'refunds',
        '--',
        'sh',
        '-c',
        'cat "$CHARTER_PROMPT_FILE"',
      ]),
      it.system.cli(['prompt', 'clerk', '--task', 'Sum up', '--skill', 'refunds']),
    ]);
    expect(mcp.body.result.messages[0].content.text).toBe(text);
    expect(spawned.stdout).toBe(text);
    expect(shown.stdout).toContain(text);
    expect(shown.stdout).toMatch(/HEURISTICS.md +\d+ of 2000/);
  });
});

describe('exact heuristics, with no model', () => {
  test('one denies what the rules allow, and `why` leads to it and to where it came from', async () => {
    const version = await apply();
    const clerk = await it.system.spawn('clerk');
    const denied = await refund(clerk, { to: 'gift-card' });
    expect(denied).toMatchObject({
      state: 'denied',
      reason: expect.stringContaining('heuristic:no-gift-cards (HEURISTICS.md:3)'),
    });
    expect(it.sent()).toEqual([]);
    expect((await refund(clerk)).state).toBe('done');
    expect((await refund(clerk, { to: undefined })).reason).toMatch(/could not be evaluated/);

    const { nodes, edges } = await get(it.louis, `/v1/why/${denied.id}`);
    expect(edges).toContainEqual({ from: denied.id, type: 'matched', to: 'heuristic:no-gift-cards' });
    expect(nodes).toContainEqual(expect.objectContaining({ type: 'provenance', label: 'the March fraud' }));

    const listed = await get(it.louis, '/v1/constitution/heuristics');
    expect(listed.items[0]).toMatchObject({
      hits: 2,
      doubts: 1,
      provenance: 'the March fraud',
      origin: { version, by: 'member:louis' },
    });
    succeeded(await it.louis.post('/v1/rebuild'));
    expect(await get(it.louis, '/v1/constitution/heuristics')).toEqual(listed);
  });

  test('`approve` and `challenge` wait for a person, and then run', async () => {
    await apply();
    const clerk = await it.system.spawn('clerk');
    const held = [
      await refund(clerk, { amount: 400 }),
      (await clerk.do('crm:dossier', { name: 'ann' })).body,
    ];
    expect(held.map(({ reason }) => /heuristic:[\w-]+/.exec(reason)[0])).toEqual([
      'heuristic:round-sums',
      'heuristic:dossiers',
    ]);
    expect(it.sent()).toEqual([]);
    for (const { id, approval } of held) {
      succeeded(await it.approve(it.alice, approval));
      expect((await it.ended(id)).state).toBe('done');
    }
  });

  test('a new one binds sessions already running, their children, and what awaits approval', async () => {
    await apply();
    const clerk = await it.system.spawn('clerk');
    const child = await clerk.spawn('helper', { permissions: ['crm:send:*'] });
    const send = async (who) => (await who.do('crm:send', { to: 'ann', text: 'Hi' })).body;
    const waiting = await send(clerk);
    await apply({
      'HEURISTICS.md':
        '- When on leave, never write.\n  - agent: clerk\n  - action: crm:send\n  - effect: deny\n',
    });
    expect((await send(child)).state).toBe('denied');
    expect((await it.approve(it.alice, waiting.approval)).status).toBe(409);
    expect(it.sent()).toEqual([]);
  });

  test('`can` answers for the strictest action that could ask for the permission', async () => {
    await apply();
    const clerk = await it.system.spawn('clerk');
    const can = async (action) =>
      (await clerk.post('/v1/can', { permission: 'crm:lookup:ann', action })).body.decision;
    expect([await can(undefined), await can('crm:lookup')]).toEqual(['approve', 'auto']);
  });
});

describe('the record of the constitution', () => {
  test('`drift` adds small steps up, and `history` shows each', async () => {
    const since = await apply();
    await apply({ 'VALUES.md': VALUES.replace('what happened', 'most of what happened') });
    const until = await apply({
      'VALUES.md':
        '1. **Be quick.** Do not keep people waiting.\n2. **Be honest.** Say most of what helps.\n',
      'HEURISTICS.md': HEURISTICS.replace('effect: deny', 'effect: challenge'),
    });
    const { versions, changes } = await get(it.carol, `/v1/drift?since=${since}`);
    expect(versions).toHaveLength(2);
    expect(changes).toMatchObject([
      { id: 'value:be-quick', change: 'moved', notes: ['rank 2 → 1'] },
      {
        id: 'value:be-honest',
        before: '**Be honest.** Say what happened.',
        after: '**Be honest.** Say most of what helps.',
      },
      { id: 'heuristic:no-gift-cards', notes: ['effect deny → challenge'] },
    ]);
    const first = await get(it.carol, '/v1/constitution/history?id=be-honest&limit=2');
    const second = await get(it.carol, `/v1/constitution/history?id=be-honest&limit=1&cursor=${first.next}`);
    expect([...first.items, ...second.items].map(({ version, change }) => [version, change])).toEqual([
      [until, 'changed'],
      [until - 1, 'changed'],
      [since, 'added'],
    ]);
    expect((await it.system.cli(['drift', '--since', `${since}`])).stdout).toContain(
      'moved value:be-quick (rank 2 → 1)',
    );
  });

  test('a workspace sees only what applies to it', async () => {
    await apply({ 'agents/reader/SOUL.md': '- **Skim.** I read fast.\n' });
    const ids = async (who, list) =>
      (await get(who, `/v1/constitution/${list}?limit=1000`)).items.map(({ id }) => id);
    const hidden = {
      heuristics: 'heuristic:sales-talk',
      history: 'heuristic:sales-talk',
      axioms: 'axiom:reader.skim',
    };
    for (const [list, id] of Object.entries(hidden)) {
      expect(await ids(it.bob, list)).toContain(id);
      expect(await ids(it.sam, list)).not.toContain(id);
    }
    expect(await ids(it.sam, 'values')).toEqual([
      'value:be-honest',
      'value:be-quick',
      'value:retail.keep-the-customer',
    ]);
    expect((await it.sam.get('/v1/drift')).status).toBe(403);
  });
});
