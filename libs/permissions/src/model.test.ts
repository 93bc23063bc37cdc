import { describe, expect, test } from '@jest/globals';
import * as fc from 'fast-check';
import {
  checkNaming,
  compileFilter,
  compileProfile,
  covers,
  forbids,
  held,
  judge,
  looseningExpiries,
  matches,
  overlaps,
  reach,
  requestApprovers,
} from './index.ts';

// The reference model. It knows nothing of tries: a pattern is the set of permissions that it matches.

const paths = (names, depth) =>
  depth === 0
    ? []
    : names.flatMap((name) => [name, ...paths(names, depth - 1).map((rest) => `${name}/${rest}`)]);
const UNIVERSE = ['r', 'w', 'z'].flatMap((verb) =>
  paths(['a', 'b', 'z'], 4).map((path) => `i:${verb}:${path}`),
);
const sets = new Map();
function setOf(pattern, deny = false) {
  const tail = deny ? '(/.+)?' : '/.+';
  const source = pattern.replaceAll(':', '/').replace(/\/\*$/, tail).replaceAll('*', '[^/]+');
  if (!sets.has(source)) {
    sets.set(
      source,
      new Set(UNIVERSE.filter((each) => new RegExp(`^${source}$`).test(each.replaceAll(':', '/')))),
    );
  }
  return sets.get(source);
}
const subset = (one, other) => [...setOf(one)].every((each) => setOf(other).has(each));
const narrower = (one, other) =>
  subset(one.pattern, other.pattern) && (!subset(other.pattern, one.pattern) || (one.when && !other.when));
const RANK = { auto: 0, approve: 1, deny: 2 };
const strictest = (decisions) => decisions.reduce((a, b) => (RANK[b] > RANK[a] ? b : a), 'auto');
const applies = (rule, { permission, now }) =>
  !(rule.expiresAt <= now) && setOf(rule.pattern, rule.mode === 'deny').has(permission);

function modelLink({ rules, names, granted }, query, root, acting) {
  const requests = acting ? granted.filter((rule) => applies(rule, query)) : [];
  const named = names ? names.some((name) => setOf(name).has(query.permission)) : root;
  if (requests.length === 0 && (!named || (root && !rules))) return 'deny';
  if (!rules) return 'auto';

  const decide = (matching) => {
    if (matching.some(({ mode }) => mode === 'deny')) return 'deny';
    const giving = matching.filter((rule) => acting || rule.delegatable);
    if (giving.length + requests.length === 0) return 'deny';
    const deciding = matching
      .filter((rule) => !giving.some((other) => narrower(other, rule)))
      .filter((rule) => !requests.some((request) => subset(request.pattern, rule.pattern)));
    return strictest([...deciding, ...matching.filter(({ when }) => when)].map(({ mode }) => mode));
  };
  // Every way in which the conditions that cannot be evaluated might have come out.
  let worlds = [[]];
  for (const rule of rules.filter((each) => applies(each, query))) {
    const holds = rule.when ? query.args[rule.when.slice('args.'.length)] : true;
    const including = worlds.map((world) => [...world, rule]);
    worlds = holds === true ? including : holds === false ? worlds : [...worlds, ...including];
  }
  return strictest(worlds.map(decide));
}
const model = (chain, query) =>
  strictest(chain.map((link, index) => modelLink(link, query, index === 0, index === chain.length - 1)));

// Generators. The alphabet is tiny so that rules meet often.

const sometimes = (arbitrary) => fc.oneof(fc.constant(undefined), fc.constant(undefined), arbitrary);
const usually = (arbitrary) => fc.option(arbitrary, { nil: undefined, freq: 4 });
const pattern = fc
  .tuple(
    fc.constantFrom('r', 'r', '*', '*', 'w'),
    fc.array(fc.constantFrom('a', '*', '*', '*', 'b'), { minLength: 1, maxLength: 3 }),
  )
  .map(([verb, path]) => `i:${verb}:${path.join('/')}`);
const ruleOf = (fields) =>
  fc
    .record(fields)
    .map((rule) => ({ id: JSON.stringify(rule), approvers: ['x'], delegatable: false, ...rule }));
const expiresAt = sometimes(fc.constantFrom(5, 15));
const rule = ruleOf({
  pattern,
  mode: fc.constantFrom('auto', 'auto', 'auto', 'auto', 'approve', 'approve', 'approve', 'deny'),
  delegatable: fc.constantFrom(true, true, false),
  approvers: fc.subarray(['x', 'y'], { minLength: 1 }),
  when: sometimes(fc.constantFrom('args.p', 'args.q')),
  unless: sometimes(fc.constant('it is odd')),
  expiresAt,
});
const rules = fc.array(rule, { minLength: 1, maxLength: 7, size: 'max' });
const request = ruleOf({ pattern, mode: fc.constant('auto'), expiresAt });
const link = fc.record({
  rules: usually(rules),
  names: fc.oneof(fc.constant(['i:*:*']), usually(fc.array(pattern, { maxLength: 3 }))),
  granted: fc.array(request, { maxLength: 1 }),
});
const chains = fc.array(link, { minLength: 1, maxLength: 3 });
const truth = fc.constantFrom(true, false, undefined, 'text');
const query = fc.record({
  permission: fc.constantFrom(
    ...['r', 'r', 'w'].flatMap((verb) => paths(['a', 'b'], 3).map((path) => `i:${verb}:${path}`)),
  ),
  args: fc.record({ p: truth, q: truth }),
  now: fc.constantFrom(0, 0, 10),
});
const queries = fc.array(query, { minLength: 8, maxLength: 8 });

const compile = (chain) =>
  chain.map(({ rules, names, granted }) => ({
    profile: rules && compileProfile(rules),
    filter: names && compileFilter(names),
    granted,
  }));
const check = (...parts) => fc.assert(fc.property(...parts), { seed: 2027, numRuns: 1_000 });

/** Whether a verdict asks at least as much of an action as another does. */
function asksAsMuch(verdict, other) {
  if (verdict.decision !== other.decision) return RANK[verdict.decision] > RANK[other.decision];
  if (verdict.decision === 'auto') return other.unless.length === 0 || verdict.unless.length > 0;
  const people = ({ approvers }) =>
    ['x', 'y'].filter((name) => approvers.every((list) => list.includes(name)));
  return people(verdict).every((name) => people(other).includes(name));
}

describe('the evaluator', () => {
  test('agrees with the reference model', async () => {
    const seen = { auto: 0, approve: 0, deny: 0 };
    await check(chains, queries, (chain, asked) => {
      const compiled = compile(chain);
      for (const each of asked) {
        const { decision, rule, approvers } = judge(compiled, each);
        seen[decision]++;
        expect(decision).toBe(model(chain, each));
        expect(approvers.length > 0).toBe(decision === 'approve');
        if (decision !== 'deny') expect(rule.mode).toBe(decision);
      }
    });
    expect(Math.min(...Object.values(seen))).toBeGreaterThan(300);
  });

  test('treats patterns as the sets that they stand for', async () => {
    await check(pattern, pattern, query, (one, other, { permission }) => {
      expect(matches(one, permission)).toBe(setOf(one).has(permission));
      expect(covers(one, other)).toBe(subset(other, one));
      expect(overlaps(one, other)).toBe([...setOf(one)].some((each) => setOf(other).has(each)));
    });
  });

  test('silence denies', async () => {
    await check(rules, query, (all, asked) => {
      const silent = all.filter((each) => !applies(each, asked));
      expect(judge(compile([{ rules: silent }]), asked)).toMatchObject({ decision: 'deny', rule: undefined });
    });
  });

  test('a deny wins wherever in the chain it is', async () => {
    await check(chains, fc.nat(), query, (chain, place, asked) => {
      const deny = { id: 'd', pattern: `${asked.permission}/*`, mode: 'deny', approvers: [] };
      const compiled = compile(
        chain.map((each, at) =>
          at === place % chain.length ? { ...each, rules: [...(each.rules ?? []), deny] } : each,
        ),
      );
      expect(judge(compiled, asked)).toMatchObject({ decision: 'deny', rule: { mode: 'deny' } });
      expect(forbids(compiled, asked.permission, asked.now)).toBe(true);
    });
  });

  test('the order of rules is irrelevant', async () => {
    const shuffled = rules.chain((all) =>
      fc.tuple(fc.constant(all), fc.shuffledSubarray(all, { minLength: all.length })),
    );
    await check(shuffled, queries, (orders, asked) => {
      const [one, other] = orders.map((order) => compile([{ rules: order }]));
      for (const each of asked) expect(judge(one, each)).toEqual(judge(other, each));
      expect(held(one, 0)).toEqual(held(other, 0));
    });
  });

  test('no chain of delegation ever gains authority', async () => {
    await check(chains, link, queries, (chain, child, asked) => {
      const parent = compile(chain.map((each) => ({ ...each, granted: [] })));
      const longer = compile([...chain, child]);
      for (const each of asked) expect(asksAsMuch(judge(longer, each), judge(parent, each))).toBe(true);
    });
  });

  test('a profile whose expiries pass the check never loosens with time', async () => {
    await check(rules, queries, (all, asked) => {
      let kept = all;
      for (let found; (found = looseningExpiries(kept)[0]);)
        kept = kept.filter((each) => each !== found.rule);
      for (const chain of [compile([{ rules: kept }]), compile([{ rules: kept }, { names: ['*'] }])]) {
        for (const each of asked) {
          const [early, middle, late] = [0, 10, 20].map((now) => judge(chain, { ...each, now }));
          expect(asksAsMuch(middle, early) && asksAsMuch(late, middle)).toBe(true);
        }
      }
    });
  });
});

describe('what is said about patterns', () => {
  test('reach, naming and the display never hide what is allowed', async () => {
    await check(chains, pattern, queries, (chain, wide, asked) => {
      const compiled = compile(chain);
      for (const each of asked.filter((one) => judge(compiled, one).decision !== 'deny')) {
        const { permission, now } = each;
        expect(reach(compiled, permission, now)).toBe('possible');
        expect(
          held(compiled, now).some((line) => line.mode !== 'deny' && matches(line.pattern, permission)),
        ).toBe(true);
        if (!matches(wide, permission)) continue;
        expect(reach(compiled, wide, now)).toBe('possible');
        if (chain.length === 1) continue;
        expect(checkNaming(compiled.slice(0, -1), wide, now, { delegating: true })).toBeUndefined();
        expect(requestApprovers(compiled, wide, now)).toHaveProperty('approvers');
      }
    });
  });

  test('without conditions, reach is exact', async () => {
    await check(chains, pattern, (chain, wide) => {
      const compiled = compile(
        chain.map((each) => ({ ...each, rules: each.rules?.map((one) => ({ ...one, when: undefined })) })),
      );
      const allowed = (permission) => judge(compiled, { permission, args: {}, now: 0 }).decision !== 'deny';
      expect(reach(compiled, wide, 0) === 'possible').toBe([...setOf(wide)].some(allowed));
    });
  });

  test('a request is no way round the approvers of a rule', async () => {
    await check(rules, request, queries, (all, granted, asked) => {
      const before = compile([{ rules: all }]);
      const after = compile([{ rules: all, granted: [granted] }]);
      for (const each of asked) {
        const { approvers = [] } = requestApprovers(before, granted.pattern, each.now);
        const answered = [...approvers, ...judge(after, each).approvers].map(String);
        expect(answered).toEqual(expect.arrayContaining(judge(before, each).approvers.map(String)));
      }
    });
  });
});
