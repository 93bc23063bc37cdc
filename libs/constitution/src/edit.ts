import { Problem } from '@charter/contracts';
import { checkHeuristic } from './check.ts';
import type { Fault, Heuristic } from './constitution.ts';
import { type HeuristicsFile, readHeuristics } from './heuristics.ts';
import type { Entry } from './outline.ts';

/** A heuristic to write. With no `id`, it takes the one that its words give, or that of the one it replaces. */
export type HeuristicDraft = Pick<Heuristic, 'text'> &
  Partial<Pick<Heuristic, 'id' | 'priority' | 'scope' | 'match' | 'effect' | 'provenance'>>;

function flat(text: string): string {
  return text.replace(/\s+/g, ' ').trim();
}

function asCode(match: string): string {
  const marks = '`'.repeat(
    1 + (match.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 0),
  );
  return marks + match.trim().replace(/\s*[\r\n]\s*/g, ' ') + marks;
}

function fieldsOf({ id, priority, scope = {}, match, effect, provenance }: HeuristicDraft): string[] {
  const fields = {
    id: id?.replace(/^heuristic:/, ''),
    priority: priority || undefined,
    workspace: scope.workspaces?.join(', '),
    agent: scope.agents?.join(', '),
    domain: scope.domains?.join(', '),
    action: scope.actions?.join(', '),
    effect,
    provenance,
  };
  const lines = Object.entries(fields).flatMap(([key, value]) =>
    value ? `- ${key}: ${flat(String(value))}` : [],
  );
  return match === undefined
    ? lines
    : lines.toSpliced(
        lines.length - [effect, provenance].filter(Boolean).length,
        0,
        `- match: ${asCode(match)}`,
      );
}

/** In the manner of a neighbour: a heading of the same depth, or the same kind of list item. */
function written(draft: HeuristicDraft, text: string, like: Entry | undefined, next: boolean): string {
  const opening = like ? text.slice(like.start, like.words) : '';
  const end = /\r\n?|\n/.exec(text)?.[0] ?? '\n';
  const fields = fieldsOf(draft);
  if (like?.form === 'section') {
    const heading = `${/^#+/.exec(opening)?.[0] ?? '##'} ${flat(draft.text)}`;
    return [heading, ...(fields.length > 0 ? ['', ...fields] : [])].join(end);
  }
  const [, bullet, number, mark] = /^(?:([-*+])|(\d+)([.)]))/.exec(opening) ?? [];
  const marker = `${number ? Number(number) + (next ? 1 : 0) + mark! : (bullet ?? '-')} `;
  const margin = like ? /[ ]*$/.exec(text.slice(Math.max(0, like.start - 3), like.start))![0] : '';
  return [
    marker + flat(draft.text),
    ...fields.map((field) => margin + ' '.repeat(marker.length) + field),
  ].join(end);
}

function read(text: string, whose: string): HeuristicsFile {
  const faults: Fault[] = [];
  const file = readHeuristics(text, faults);
  if (faults[0]) throw new Problem('invalid', `${whose}: ${faults[0].message}`);
  return file;
}

function indexIn({ heuristics }: HeuristicsFile, id: string): number {
  const index = heuristics.findIndex((each) => each.id === id || each.id === `heuristic:${id}`);
  if (index < 0) throw new Problem('not-found', `HEURISTICS.md has no heuristic "${id}".`);
  return index;
}

export function meaningOf({ text, priority, scope, match, effect }: HeuristicDraft): string {
  const lists = [scope?.workspaces, scope?.agents, scope?.domains, scope?.actions].map((list) => list ?? []);
  return JSON.stringify([flat(text), priority ?? 0, lists, match && flat(match), effect]);
}

/** A draft may be a model's words. Reading the result back shows that they stayed words, and changed no other. */
function verified(text: string, expected: readonly HeuristicDraft[], at?: number): string {
  const { heuristics } = read(text, 'This heuristic cannot be written');
  if (heuristics.map(meaningOf).join() !== expected.map(meaningOf).join())
    throw new Problem(
      'invalid',
      'HEURISTICS.md would not read as intended after this change. Reword it plainly, or edit the file by hand.',
    );
  const [objection] = at === undefined ? [] : checkHeuristic(heuristics[at]!);
  if (objection) throw new Problem('invalid', [objection.message, objection.suggestion].join(' ').trim());
  return text;
}

const BEFORE = 'HEURISTICS.md must be mended first';

/** Puts it after the last heuristic. Every byte that was there stays. */
export function addHeuristic(text: string, draft: HeuristicDraft): string {
  const { heuristics, entries } = read(text, BEFORE);
  const last = entries.at(-1);
  const end = /\r\n?|\n/.exec(text)?.[0] ?? '\n';
  const entry = written(draft, text, last, true);
  let result: string;
  if (last) {
    const lineEnd = last.end + /^[^\r\n]*/.exec(text.slice(last.end))![0].length;
    const gap = text.slice(entries.at(-2)?.end ?? last.start, last.start);
    const tight = last.form === 'item' && /^[ \t]*(\r\n?|\n)? *$/.test(gap);
    const margin =
      last.form === 'item' ? / *$/.exec(text.slice(Math.max(0, last.start - 3), last.start))![0] : '';
    result = text.slice(0, lineEnd) + (tight ? end : end + end) + margin + entry + text.slice(lineEnd);
  } else {
    const opening = text.trim() === '' ? '' : /[\r\n]$/.test(text) ? end : end + end;
    const heading = text.trim() === '' || /^#{2,} /m.test(text) ? `# Heuristics${end}${end}` : '';
    result = text + opening + heading + entry + end;
  }
  return verified(result, [...heuristics, draft], heuristics.length);
}

/** Takes out its lines, and the blank line that set it apart. */
export function removeHeuristic(text: string, id: string): string {
  const file = read(text, BEFORE);
  const index = indexIn(file, id);
  const { start, end } = file.entries[index]!;
  const [before, after] = [
    text.slice(0, start).replace(/ {1,3}$/, ''),
    text.slice(end).replace(/^[ \t]*(\r\n?|\n)?/, ''),
  ];
  const parted = /\n[ \t]*\r?\n$/.test(before);
  const joined =
    parted && after === ''
      ? before.replace(/\r?\n$/, '')
      : before + (parted ? after.replace(/^[ \t]*\r?\n/, '') : after);
  return verified(joined, file.heuristics.toSpliced(index, 1));
}

/** Writes over its lines and no others. It keeps its id, so what cites it still leads to it. */
export function replaceHeuristic(text: string, id: string, draft: HeuristicDraft): string {
  const file = read(text, BEFORE);
  const index = indexIn(file, id);
  const entry = file.entries[index]!;
  const replacement = written({ ...draft, id: draft.id ?? file.heuristics[index]!.id }, text, entry, false);
  return verified(
    text.slice(0, entry.start) + replacement + text.slice(entry.end),
    file.heuristics.with(index, draft as Heuristic),
    index,
  );
}
