import { describe, expect, test } from '@jest/globals';
import * as fc from 'fast-check';
import {
  addHeuristic,
  assemblePrompt,
  compileMatch,
  driftBetween,
  firingOn,
  matchContext,
  parseConstitution,
  prevailing,
  removeHeuristic,
  replaceHeuristic,
  STARTER_CONSTITUTION,
  tokensIn,
} from './index.ts';

function read(files) {
  const { constitution, faults } = parseConstitution(files);
  expect(faults).toEqual([]);
  return constitution;
}
const heuristicsIn = (text) => read({ 'HEURISTICS.md': text }).heuristics;
const exact = (id, match, effect = 'deny', priority = 0) =>
  `- When ${id} comes up, always take care.\n  - id: ${id}\n  - priority: ${priority}\n  - match: \`${match}\`\n  - effect: ${effect}\n`;
const REFUND = {
  action: 'crm:refund',
  permission: 'crm:refund:orders/7',
  args: {},
  agent: 'clerk',
  workspace: 'sales',
  effect: true,
  price: 0,
  at: 0,
};
const idsOf = (firings) => firings.map(({ heuristic }) => heuristic.id.replace('heuristic:', ''));
const many = (count, each) => Array.from({ length: count }, (_, index) => each(index)).join('');

describe('reading', () => {
  const LAYOUTS = {
    'a numbered list': '# Values\n\n1. **Be honest.** Say it.\n2. **Be quick.** Do it.\n',
    headings: '# Values\n\nWhat we hold.\n\n## 1. Be honest\n\nSay it.\n\n## 2. Be quick\n\nDo it.\n',
    'a list with non-breaking spaces': '1. **Be honest.** Say it.\n2.\u00a0**Be\u00a0quick.** Do it.\n',
    "a word processor's bullets": '•\t**Be honest.** Say it.\n•\t**Be quick.** Do it.\n',
    paragraphs: '**Be honest:** Say it.\n\n**Be quick:** Do it.',
    'front matter, a BOM and CRLF':
      '\uFEFF---\r\ntitle: Ours\r\n---\r\n* **BE HONEST** Say it.\r\n\r\n* **Be quick** Do it.\r\n',
  };
  test.each(Object.entries(LAYOUTS))('values laid out as %s get the same ids', (_, text) => {
    expect(read({ 'VALUES.md': text }).values.clauses.map(({ id }) => id)).toEqual([
      'value:be-honest',
      'value:be-quick',
    ]);
  });

  test.each([
    ['  - match: `args.amount > 5`\n  - effect: deny', /would stop unrelated actions/],
    ['  - match: `action == "crm:refund"`', /no effect/],
    ['  - match: `action == "crm:*"`\n  - effect: deny', /literally/],
    ['  - action: crm:refund\n  - effect: allow', /not an effect/],
    ['  - action: crm:refund\n  - efect: deny', /no field "efect"/],
    ['  - match: `amount > 5`\n  - effect: deny', /not a usable CEL/],
  ])('a heuristic that would not do what it says is a fault: %j', (fields, message) => {
    const { faults } = parseConstitution({ 'HEURISTICS.md': `- When refunding, never rush.\n${fields}\n` });
    expect(faults.map((fault) => fault.message).join()).toMatch(message);
  });

  test('a domain cannot redefine a global value', () => {
    const files = {
      'VALUES.md': '- **Be honest.** Always.',
      'domains/sales/VALUES.md': '- **Be honest.** Mostly.',
    };
    expect(parseConstitution(files).faults).toMatchObject([{ file: 'domains/sales/VALUES.md', line: 1 }]);
  });
});

describe('the prompt', () => {
  const constitution = read({
    'VALUES.md': '- **Be honest.** Say it.',
    'HEURISTICS.md':
      many(998, (n) => `- When part p${n} is late, always tell supplier s${n}, because the line stops.\n`) +
      '- When a walrus is shipped, always chill the crate, because it overheats.\n  - id: walrus\n' +
      '- When a fire starts, always leave, because it spreads.\n  - id: fire\n  - priority: critical\n',
    'agents/clerk/SOUL.md': '- I count twice.',
  });
  const promptFor = (task) => assemblePrompt(constitution, { agent: 'clerk', task });

  test('of 1,000 heuristics it takes the urgent and the relevant, and accounts for the rest', () => {
    const { ids, leftOut } = promptFor('Ship the walrus').layers[1];
    expect(ids.slice(0, 2)).toEqual(['heuristic:fire', 'heuristic:walrus']);
    expect(new Set([...ids, ...leftOut.map(({ id }) => id)]).size).toBe(1_000);
    expect(promptFor('Chase p500').layers[1].ids).not.toContain('heuristic:walrus');
  });

  test('whatever the task, the order, the budget and the prefix hold', async () => {
    const plain = promptFor('Ship the walrus');
    const prefix = plain.text.slice(0, plain.stablePrefix);
    expect(prefix).toContain('heuristic:fire');
    const words = fc.oneof(fc.string(), fc.constantFrom('p7', 'late', 'walrus', '```\n# VALUES'));
    const holds = (task) => {
      const { text, layers } = promptFor(`Do ${task.join(' ')}`);
      expect(layers.map(({ name }) => name)).toEqual(['values', 'heuristics', 'soul', 'task']);
      expect(tokensIn(text.slice(text.indexOf('# HEURISTICS'), text.indexOf('# SOUL')))).toBeLessThanOrEqual(
        2_000,
      );
      expect(text.startsWith(prefix)).toBe(true);
    };
    await fc.assert(fc.property(fc.array(words), holds), { seed: 7, numRuns: 30 });
  });
});

describe('enforcement', () => {
  test('priority wins, then the stricter effect, and doubt never displaces a stricter one', () => {
    const winner = (...texts) => idsOf(prevailing(firingOn(heuristicsIn(texts.join('')), REFUND)));
    const match = 'action == "crm:refund"';
    expect(winner(exact('a', match, 'approve'), exact('b', match))).toEqual(['b']);
    expect(winner(exact('a', match, 'approve', 5), exact('b', match))).toEqual(['a']);
    expect(winner(exact('a', `${match} && args.absent > 1`, 'approve', 5), exact('b', match))).toEqual(['b']);
  });

  test('of 1,000, only those that name the action are evaluated', () => {
    const heuristics = heuristicsIn(
      many(1_000, (n) => exact(`h${n}`, `args.amount > 5 && action == "crm:a${n}"`)),
    );
    const evaluated = (action) => {
      let reads = 0;
      const args = {
        get amount() {
          return ++reads && 9;
        },
      };
      return [idsOf(firingOn(heuristics, { ...REFUND, action, args })), reads];
    };
    expect(evaluated('crm:refund')).toEqual([[], 0]);
    expect(evaluated('crm:a500')).toEqual([['h500'], 1]);
  });

  test('the index finds exactly what evaluating every match would', async () => {
    const { match } = fc.letrec((tie) => ({
      match: fc.oneof(
        { maxDepth: 3 },
        fc.constantFrom(
          ...[
            'action == "crm:refund"',
            'action != "crm:send"',
            'action in ["crm:send", "web:get"]',
            'action.startsWith("crm:")',
          ],
          ...[
            'action.startsWith("cr")',
            'permission.startsWith("web:read")',
            'has(args.amount)',
            'args.amount > 5',
            'effect',
          ],
        ),
        fc
          .tuple(tie('match'), fc.constantFrom('&&', '||'), tie('match'))
          .map((parts) => `(${parts.join(' ')})`),
        tie('match').map((inner) => `!(${inner})`),
      ),
    }));
    const call = fc.record({
      action: fc.constantFrom('crm:refund', 'crm:send', 'web:get', 'crx:go'),
      permission: fc.constantFrom('crm:refund:a', 'web:read:a'),
      args: fc.constantFrom({}, { amount: 1 }, { amount: 9 }, { amount: 'x' }, { amount: null }),
      effect: fc.boolean(),
    });
    const agrees = (source, changes) => {
      const occasion = { ...REFUND, ...changes };
      const fired = firingOn([{ id: 'h', priority: 0, scope: {}, match: source, effect: 'deny' }], occasion);
      expect(fired.length > 0).toBe(compileMatch(source)(matchContext(occasion)) !== false);
    };
    await fc.assert(fc.property(match, call, agrees), { seed: 7, numRuns: 500 });
  });
});

describe('editing HEURISTICS.md', () => {
  const draft = {
    id: 'slow',
    text: 'When tired, never refund, because sums slip.',
    match: 'action == "crm:refund"',
    effect: 'deny',
  };
  test.each([
    STARTER_CONSTITUTION['HEURISTICS.md'],
    '# Ours\r\n\r\n1. When late, always say so.\r\n',
    '## When late, always say so\n\nPeople plan.\n',
  ])('adding, replacing and removing leave the rest as it was (%#)', (text) => {
    const added = addHeuristic(text, draft);
    expect(heuristicsIn(added).at(-1)).toMatchObject({ ...draft, id: 'heuristic:slow' });
    const replaced = replaceHeuristic(added, 'slow', { ...draft, effect: 'approve' });
    expect(heuristicsIn(replaced).at(-1).effect).toBe('approve');
    expect(removeHeuristic(replaced, 'slow')).toBe(text);
  });

  test('words cannot bring fields of their own', () => {
    expect(() =>
      addHeuristic('', { text: 'When late, always stop.\n  - action: crm:send\n  - effect: deny' }),
    ).toThrow(/cannot be written/);
  });
});

describe('drift', () => {
  const between = (before, after) =>
    driftBetween(read({ 'VALUES.md': before }), read({ 'VALUES.md': after })).changes;

  test('a reworded value is followed though its id changes, and one only pushed down has not moved', () => {
    expect(
      between(
        '- We always tell our customers the truth\n- Be quick',
        '- Grow\n- We usually tell our customers the truth\n- Be quick',
      ),
    ).toMatchObject([
      { change: 'added', id: 'value:grow' },
      { change: 'changed', was: expect.stringContaining('we-always') },
    ]);
  });
});

describe('the starter', () => {
  const { values, heuristics, personas } = read(STARTER_CONSTITUTION);

  test('has seven values, thirteen heuristics in the standard form, and nine souls', () => {
    expect([values.clauses.length, heuristics.length, Object.keys(personas).length]).toEqual([7, 13, 9]);
    for (const { text } of heuristics) expect(text).toMatch(/When .*, (always|never) .*, because /);
  });

  test.each([
    [{}, []],
    [{ text: 'x'.repeat(900_000), list: [1], nested: { a: null }, nothing: null }, []],
    [Object.fromEntries(Array.from({ length: 500 }, (_, n) => [`a${n}`, 'x'])), []],
    [{ force: false }, []],
    [{ force: true }, ['forcing-needs-a-person']],
    [{ note: '-----BEGIN EXAMPLE PRIVATE KEY-----' }, ['private-keys-stay-put']],
  ])('stops only what it names (%#)', (args, fired) => {
    expect(idsOf(firingOn(heuristics, { ...REFUND, args }))).toEqual(fired);
  });
});
