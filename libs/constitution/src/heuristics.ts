import { EFFECTS, type Fault, type Heuristic, HEURISTICS_FILE, type Scope } from './constitution.ts';
import { type Field, keyOf, readFields, refuseAttempts } from './fields.ts';
import type { Entry, Reading } from './outline.ts';
import { oneLine, Page, tidy } from './page.ts';

const READING: Reading = {
  isField: (text) => keyOf(text) !== undefined,
  standsAlone: (text) =>
    /^(?:[^.:\n]{1,80}[.:]\s+)?(?:when(?:ever)?|if|before|after)\s[^.…[]*\b(?:always|never)\b/i.test(text),
};

const PRIORITIES = new Map([
  ['low', -10],
  ['normal', 0],
  ['medium', 0],
  ['high', 10],
  ['critical', 100],
]);
const SCOPES = { workspace: 'workspaces', agent: 'agents', domain: 'domains', action: 'actions' } as const;
const SCOPE_ADVICE =
  'Give each kind its own line, such as "agent: reviewer" or "action: crm:refund, crm:credit".';
const MATCH_ADVICE =
  'Under the heuristic, write "- match: `EXPRESSION`" and "- effect: deny" (or approve, or challenge) on lines of their own. If it is only prose, say it in words.';

type Terms = Pick<Heuristic, 'priority' | 'scope' | 'match' | 'effect' | 'provenance'> & { given?: string };

function addScope(page: Page, scope: Scope, { key, value, at }: Field): void {
  let kind = key === 'scope' ? undefined : SCOPES[key as keyof typeof SCOPES];
  if (key === 'scope' && /^(|all|global|everywhere)$/i.test(value)) return;
  const parts = value
    .replace(/[`"'[\]{}]|\.$/g, '')
    .split(/[,;]| and | or /)
    .map((part) => part.trim())
    .filter(Boolean);
  for (const part of parts.length > 0 ? parts : ['']) {
    const [, label, rest] =
      (key === 'scope' && /^(workspace|agent|domain|action)s?[\s:=]+(.*)/i.exec(part)) || [];
    if (label) kind = SCOPES[label.toLowerCase() as keyof typeof SCOPES];
    const name = rest ?? part;
    if (!kind || !/^[^\s]+$/.test(name))
      return page.fault(at, `"${value}" is not a usable ${key}.`, SCOPE_ADVICE);
    (scope[kind] ??= []).push(name);
  }
}

function termsOf(page: Page, fields: readonly Field[]): Terms {
  const terms: Terms = { priority: 0, scope: {} };
  const seen = new Map<string, number>();
  for (const field of fields) {
    const { key, value, at } = field;
    if (key === 'scope' || key in SCOPES) {
      addScope(page, terms.scope, field);
      continue;
    }
    if (seen.has(key))
      page.fault(
        at,
        `This heuristic already has "${key}".`,
        'Keep one, or start a new heuristic with its own bullet or heading.',
      );
    seen.set(key, at);
    const word = value.toLowerCase().replace(/[*_]|\.$/g, '');
    if (key === 'id') terms.given = value;
    else if (key === 'provenance') terms.provenance = value;
    else if (key === 'match') terms.match = value;
    else if (key === 'effect') {
      terms.effect = EFFECTS.find((effect) => effect === word);
      if (!terms.effect)
        page.fault(
          at,
          `"${value}" is not an effect.`,
          'Use deny, approve (a person must approve) or challenge. A heuristic can only tighten.',
        );
    } else {
      const priority = /^[-+]?\d{1,6}$/.test(word) ? Number(word) : PRIORITIES.get(word);
      if (priority === undefined)
        page.fault(
          at,
          `"${value}" is not a priority.`,
          'Use a whole number, where higher wins, or low, normal, high or critical.',
        );
      terms.priority = priority || 0;
    }
  }
  const [match, effect] = [seen.get('match'), seen.get('effect')];
  if (match !== undefined && effect === undefined)
    page.fault(
      match,
      'This match has no effect, so it would do nothing.',
      'Add a line "effect: deny", "effect: approve" or "effect: challenge".',
    );
  if (effect !== undefined && match === undefined) {
    if (terms.scope.actions) terms.match = 'true';
    else
      page.fault(
        effect,
        'This effect has no match, so it would never apply.',
        'Add a "match:" line, or name an "action:".',
      );
  }
  return terms;
}

export interface HeuristicsFile {
  heuristics: Heuristic[];
  notes: string;
  entries: Entry[];
  /** For each heuristic, the line of each of its fields. */
  lines: Partial<Record<Field['key'], number>>[];
}

/** Reads the layout and the fields. What a match or a scope means is for `checkHeuristic`. */
export function readHeuristics(text: string, faults: Fault[]): HeuristicsFile {
  const page = new Page(HEURISTICS_FILE, text, READING, faults);
  const { entries, comments, code, headings, body } = page.outline;
  const examples = code.filter(({ language }) => /^(markdown|md|text)$/.test(language));
  const checked = page.blank(page.visible, examples);
  const read = entries.map((entry) => {
    const { fields, prose } = readFields(page, entry);
    refuseAttempts(page, prose, MATCH_ADVICE);
    const text = oneLine(
      entry,
      prose.map((line) => line.text),
    );
    if (text === '')
      page.fault(entry.start, 'This heuristic has no words.', 'Write it as "When …, always …, because …".');
    return { entry, fields, text, ...termsOf(page, fields) };
  });

  refuseAttempts(
    page,
    page.lines({ start: 0, end: text.length }, page.blank(checked, entries)),
    MATCH_ADVICE,
  );
  // A whole heuristic in a comment has been switched off. Fields alone in one were meant to count.
  for (const { start, end } of comments) {
    if (/^<!--\s*(match|effect|priority|id|scope)\s*[:=]/i.test(text.slice(start, end)))
      page.fault(start, 'Fields in a comment are never read.', MATCH_ADVICE);
  }

  const ids = page.ids('heuristic:', read);
  const outside = page.blank(page.visible, [...entries, ...headings, ...examples]).slice(body);
  return {
    heuristics: read.map(({ entry, fields, given, ...terms }, index) => ({
      id: ids[index]!,
      ...terms,
      source: page.sourceAt(entry.start),
      range: [entry.start, entry.end],
    })),
    notes: tidy(outside.replace(/^[-*_ ]+$/gm, '')),
    entries,
    lines: read.map(({ fields }) => Object.fromEntries(fields.map(({ key, at }) => [key, page.lineAt(at)]))),
  };
}
