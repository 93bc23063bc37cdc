import { termsOf, wordsOf } from '@charter/search';
import {
  ATTRIBUTE,
  CALENDAR,
  GRADED,
  IS_RELATED,
  MEASURES,
  NUMBER,
  OPPOSITES,
  QUALITY,
  RELATES,
  REMARK,
  SITUATED,
  UNIT,
} from './claim-words.ts';
import { placeNamed } from './places.ts';

/** That one thing has one value. Two claims on a topic conflict unless their values agree. */
export interface Claim {
  topic: string;
  value: string;
}

const LONGEST = 300;
const pattern = (source: string): RegExp => new RegExp(source, 'iu');

/** Conditions, questions, several sentences and subjects that name nothing. */
const UNCLEAR = pattern(
  String.raw`\?|[.!;]\s|\n|^(?:if|when|unless|there|it|this is|that|these are|they|he|she|i|you|one of|some|another|an?)\b`,
);
const FILLER = /\s(?:now|currently|still|actually|today)\b|^(?:now|currently|today|update:),?\s/gi;
const AFTERTHOUGHT = pattern(
  String.raw`,?\s\(?(?:because|since|as of|instead of|rather than|after the)\s.*|,\snot\s.*|\s\((?:was|previously|formerly)\s.*`,
);
const NEGATION = /\b(?:(?:do|does)(?: not|n't)|no longer|not|never|any ?more)\b|n't\b/gi;
const QUALIFIER = pattern(String.raw`\s(?:for|in|on|at|when|if|unless|during|with|under|per)\s.*`);
const QUANTITY = pattern(String.raw`(?<![\p{L}\d#])[$€£¥]?v?\d[\d.,:/-]*(?:\s?${UNIT}(?!\p{L}))?`);
const MOMENT = pattern(String.raw`^(?:\d|${CALENDAR}\b)`);
const AMOUNT = pattern(String.raw`^(?:[$€£¥v]?\d|(?:${CALENDAR}|${NUMBER})\b)`);
const WEEKDAY = /^\p{L}+days?$/iu;
const CLOCK = /^\d\d?(?::\d\d|\s?[ap]m\b)|^(?:noon|midnight)/i;
const DURATION = /^(\d+(?:\.\d+)?) ?(second|minute|hour|day|week)s?$/;
const SECONDS: Record<string, number> = { second: 1, minute: 60, hour: 3_600, day: 86_400, week: 604_800 };
const SETTING = /^([\p{L}\d_.' -]+?)\s*(=|:\s)\s*(.+)$/u;
const CHANGE = pattern(
  String.raw`^(.+?) (?:(?:has|have) (?:been )?|was |is )?(changed|moved|switched|set|updated)(?: from .+?)? to (.+)$`,
);
const COPULA = /^(.+?) (?:is|are) (.+)$/i;
const RELATION = pattern(String.raw`^(.+?) (?:(?:is|are) (${IS_RELATED})|(${RELATES})) (.+)$`);
const MEASURE = pattern(String.raw`^(.+?) (${MEASURES}) (.+)$`);

/** Word for word, without articles, endings or letter case. */
function spelt(text: string): string {
  return wordsOf(text.toLowerCase().replace(/'s\b|\b(?:the|our)\b/g, ''))
    .flatMap(termsOf)
    .join(' ');
}

/** `the owner of X` is `X's owner`. */
function subjectOf(text: string): string {
  return spelt(text.replace(/^(.+?) of (.+)$/i, '$2 $1'));
}

function isAttribute(subject: string): boolean {
  const head = subject.replace(/\s(?:of|for|in|on|at)\s.*/i, '');
  return ATTRIBUTE.test(wordsOf(head).at(-1) ?? '');
}

function isName(text: string): boolean {
  return /^(?:["'`#@/]|\p{Lu}|\S*(?:[\d@/_]|\.\w))/u.test(text);
}

/**
 * A database is `PostgreSQL`, `40 GB` and `huge` at once, a deadline `Friday` and `5pm`, and a home `Lisbon` and
 * `Portugal`. So each sort of value is a topic of its own.
 */
function sortOf(subject: string, value: string): string {
  if (AMOUNT.test(value)) return WEEKDAY.test(value) ? 'weekday' : CLOCK.test(value) ? 'clock' : 'amount';
  if (/^an? /.test(value) || (QUALITY.test(value) && !GRADED.test(subject))) return 'quality';
  return 'name';
}

/** What narrows the value, as in `100 for free accounts`, is part of the topic. */
function claim(subject: string, relation: string, qualified: string): Claim {
  const [qualifier = ''] = QUALIFIER.exec(qualified) ?? [];
  const value = qualified.slice(0, qualified.length - qualifier.length);
  const isCountry = /\b(?:in|at)$/i.test(relation) && placeNamed(value) === 'country';
  const sort = isCountry ? 'country' : sortOf(subject, value);
  const topic = [subjectOf(subject), spelt(relation), spelt(qualifier), sort].join('|');
  return { topic, value: value.toLowerCase() };
}

/** The first quantity is the value, and all that surrounds it is the topic. */
function measured(subject: string, verb: string, rest: string): Claim | undefined {
  const [quantity] = QUANTITY.exec(rest) ?? [];
  return quantity ? claim(subject, `${verb} ${rest.replace(QUANTITY, ' ')}`, quantity) : undefined;
}

function equated(subject: string, complement: string): Claim | undefined {
  const [, place, where = ''] = /^(at|in|on) (.+)$/i.exec(complement) ?? [];
  if (place) {
    if (MOMENT.test(where)) return claim(subject, `${place} time`, where);
    const isPlace = SITUATED.test(subject) ? isName(where) : placeNamed(where.replace(QUALIFIER, ''));
    // `Room 4` is no rival to `Berlin`.
    const relation = /\d/.test(where) ? 'numbered in' : 'in';
    return place !== 'on' && isPlace ? claim(subject, relation, where) : undefined;
  }
  if (
    /^(?:the|our) /i.test(complement) &&
    /^\p{Lu}\S*(?: \p{Lu}\S*)*$/u.test(subject) &&
    !isAttribute(subject)
  )
    return claim(complement, '', subject);

  const value = complement.replace(/^the /i, '');
  const attribute = isAttribute(subject);
  if (QUANTITY.exec(value)?.index === 0)
    return attribute ? claim(subject, '', value) : measured(subject, '', value);
  const words = value.replace(QUALIFIER, '').split(' ');
  if (words.length > 5) return undefined;
  if (words.length === 1 && GRADED.test(subject)) return claim(subject, '', value);
  if (words.length > 1 && /^\p{Ll}+ed$/u.test(words.at(-1)!)) return undefined;
  // A lone name as the subject, as in `Alice is French`, can be many things at once.
  const named = isName(value) && (attribute || /\s\p{Ll}|^(?:the|our) /u.test(subject));
  return named || (attribute && !words.some((word) => REMARK.test(word)))
    ? claim(subject, '', value)
    : undefined;
}

function valued(sentence: string): Claim | undefined {
  const [, setting = '', sign, setTo = ''] = SETTING.exec(sentence) ?? [];
  if (sign === '=') return claim(setting, '', setTo);
  if (sign) return isAttribute(setting) ? equated(setting, setTo) : undefined;

  const [, changed = '', how, to] = CHANGE.exec(sentence) ?? [];
  if (to && isAttribute(changed)) return claim(changed, '', to);
  if (to) return equated(changed, how === 'moved' ? `in ${to}` : to);
  const [, one = '', participle, verb, other] = RELATION.exec(sentence) ?? [];
  // One pipeline deploys to staging and to production.
  if (other && /deploy/i.test(participle ?? verb ?? '') && !isName(other)) return undefined;
  if (other) return claim(one, participle ?? verb ?? '', other);
  const [, subject = '', complement] = COPULA.exec(sentence) ?? [];
  if (complement) return equated(subject, complement);
  const [, holder = '', measure = '', rest] = MEASURE.exec(sentence) ?? [];
  return rest ? measured(holder, measure, rest) : undefined;
}

/** Any sentence claims that it is so. Its denial, or its opposite state, claims that it is not. */
function polar(sentence: string, denials: number): Claim {
  const [, start, state = ''] = /^(.+ (?:is|are) )(\p{L}+)$/u.exec(sentence.toLowerCase()) ?? [];
  const opposite = OPPOSITES.get(state);
  const value = (denials + (opposite ? 1 : 0)) % 2 === 0 ? 'yes' : 'no';
  return { topic: spelt(opposite ? start + opposite : sentence), value };
}

/** What a plain English statement claims. When in doubt it claims less, as a wrong mark hides a true fact. */
export function claimsOf(text: string): Claim[] {
  if (text.length > LONGEST) return [];
  const whole = text
    .normalize('NFKC')
    .replaceAll('’', "'")
    .trim()
    .replace(/[.!]+$/, '');
  if (UNCLEAR.test(whole)) return [];
  const stated = whole.replace(FILLER, '').replace(AFTERTHOUGHT, '');
  const denials = stated.match(NEGATION)?.length ?? 0;
  const sentence = stated.replace(NEGATION, '').replace(/\s+/g, ' ').trim();
  const value = denials === 0 ? valued(sentence) : undefined;
  return value ? [polar(sentence, denials), value] : [polar(sentence, denials)];
}

function partsOf(value: string): string[] {
  const [, count, unit] = DURATION.exec(value) ?? [];
  if (unit) return [String(Number(count) * SECONDS[unit]!), 'seconds'];
  return value.replace(/(?<=\d),(?=\d{3})/g, '').match(/\d+(?:[.:]\d+)*|[\p{L}\p{M}]+(?:\+\+|#)?/gu) ?? [];
}

/** One value may only be more exact than the other, as `PostgreSQL 16` is beside `Postgres`. */
export function agree(one: string, other: string): boolean {
  const [short = [], long = []] = [partsOf(one), partsOf(other)].sort((a, b) => a.length - b.length);
  const alike = (a: string, b: string): boolean => a === b || (/^\p{L}{5}/u.test(a) && b.startsWith(a));
  return short.every((part, at) => alike(part, long[at]!) || alike(long[at]!, part));
}
