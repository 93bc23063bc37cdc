function oneOf(words: string): string {
  return `(?:${words
    .trim()
    .split(/\s*[,\n]\s*/)
    .join('|')})`;
}

/** Nouns that name a property with one value at a time. */
export const ATTRIBUTE = new RegExp(
  `^${oneOf(`
    target, branch, level, owner, manager, lead, contact, name, title, version, release, provider, vendor, host
    platform, region, zone, timezone, location, address, url, email, phone, number, port, path, folder, directory
    language, framework, runtime, database, engine, tool, editor, runner, linter, formatter, format, encoding
    mode, status, state, stage, environment, priority, tier, plan, limit, quota, timeout, interval, size, count
    price, cost, budget, rate, deadline, date, day, time, colour, color, theme, currency, strategy, policy, method
    channel, domain, licence, license, model, image, cluster, bucket, backend, default, ceo, cto, approver
    queue, broker, cache, store, system, processor, library, length, duration, period, hours, severity, phase
  `)}$`,
);

/** Things that are in one place at a time. A person, a bug or a manual can be `in` several things at once. */
export const SITUATED = new RegExp(
  `\\b${oneOf(`
    office, headquarters, hq, warehouse, factory, shop, venue, desk, data ?cent(?:re|er), server, cluster, bucket
    meeting, standup, conference, offsite, workshop, party
  `)}(?: \\d+)?$`,
  'i',
);

/** Those whose values are often adjectives. */
export const GRADED = new RegExp(
  `\\b${oneOf('status, state, level, mode, priority, severity, stage, phase')}$`,
  'i',
);

/** Relations that hold with one thing at a time, as they follow `is`. */
export const IS_RELATED = oneOf(`
  hosted (?:on|at|in|by), deployed (?:on|to|in), written in, built with, located (?:in|at), based in, stored (?:in|at)
  owned by, led by, managed by, maintained by, assigned to, married to, scheduled (?:for|on|at), planned for
  due(?: on| by| at)?, named, called, kept for, retained for, pinned to, limited to, capped at
`);

/** The same, as verbs. */
export const RELATES = oneOf(`
  lives? in, works? (?:at|for), reports? to, listens? on, points? (?:to|at), defaults? to, deploys? to
  costs?, expires? (?:after|in|on), (?:runs?|starts?|ends?|opens?|closes?) at
`);

/** Verbs after which a quantity says how things stand. */
export const MEASURES = oneOf('has, have, uses?, requires?, needs?, takes?, lasts?, holds?, runs?');

export const UNIT = oneOf(`
  ms, s, m, h, k, am, pm, %, percent, seconds?, minutes?, hours?, days?, weeks?, months?, years?, [kmgt]i?b
  dollars?, euros?, usd, eur
`);

export const CALENDAR = oneOf(`
  (?:mon|tues|wednes|thurs|fri|satur|sun)days?, january, february, march, april, may, june, july, august
  september, october, november, december, noon, midnight
`);

/** Remarks about a property, as opposed to values of it. */
export const REMARK = new RegExp(
  `^(?:\\p{L}{2,}(?:ed|(?<!stag)ing|ful|ous|ive|[ai]ble|less|ly|ant|ent(?<!ment))|${oneOf(`
    slow, fast, quick, flaky, fine, good, bad, great, poor, new, old, big, small, large, cheap, easy, hard, busy
    ready, safe, secure, wrong, right, correct, broken, full, empty, free, long, short, nice, popular, critical
    unknown, unclear, away, sick, strict, complex, simple, known, set, read, written, kept, built, hidden, up, down
    very, too, quite, so, also, often, always, never, sometimes, much, more, less, what, where, how, why, that
    a, an, one, some, part, in, on, at, for, with, under, behind, from, to, of, by, about, like, not, no
  `)})$`,
  'u',
);

/** Words that describe a thing, so that they are no rival to its name. */
export const QUALITY = new RegExp(
  `(?:^|[ -])(?:[a-z]{2,}(?:[lpth]y|al|ic|ish|ian|ary|ese)|${oneOf(`
    huge, tiny, high, low, open, major, minor, firm, tight, loose, heavy, light, hot, warm, cold, live, idle, stale, fresh
    late, early, rare, common, only, compliant, based, night, French, German, Dutch, Greek, Swiss, English, British
  `)})$`,
);

export const NUMBER = oneOf('one, two, three, four, five, six, seven, eight, nine, ten, twelve');

/** Each of these states is the denial of the other. */
export const OPPOSITES = new Map(
  `disabled:enabled down:up off:on closed:open private:public offline:online inactive:active false:true
   optional:required unavailable:available unsupported:supported forbidden:allowed unlocked:locked
   unhealthy:healthy failing:passing unencrypted:encrypted invalid:valid red:green`
    .split(/\s+/)
    .map((pair) => pair.split(':') as [string, string]),
);
