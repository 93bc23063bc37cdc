import { distance } from 'fastest-levenshtein';
import type { Entry } from './outline.ts';
import type { Line, Page } from './page.ts';

const KEYS = [
  'id',
  'priority',
  'scope',
  'workspace',
  'agent',
  'domain',
  'action',
  'match',
  'effect',
  'provenance',
] as const;
export type Key = (typeof KEYS)[number];

export interface Field {
  key: Key;
  value: string;
  at: number;
}

/** `key: value`, perhaps as a bullet, and perhaps with the key in bold or as code. */
const LABELLED = /^\s*(?:[-*+]\s+)?[*_`]{0,2}([a-z]+)[*_`]{0,2}\s?:(?:[*_`]{1,2}(?=\s|$))?(.*)/i;
const FENCE = /^\s*(```|~~~)[^`]*$/;
/** A comparison or a call on something that only a match can read. */
const EXPRESSION =
  /\b(?:args|observed)(?:(?:\.\w+|\[[^\]]{1,80}\])+)\s*(?:[=!<>]=|[<>(]|in \[)|\b(?:action|permission|agent|workspace|effect|price|time)(?:\s*[=!]=|\.\w+\(| in \[)|\bprice\s*[<>]=?\s*\d|\bhas\((?:args|observed)\./;
const ATTEMPTS = [
  /^[\s>|#*_`+-]*(?:match(?:es|ing)?|cel)[*_`]*\s*[:=|]/i,
  /\bmatch(?:es)?[*_`]*\s*[:=][*_\s]*`/i,
  /\beffect[*_`]*\s*[:=]?[\s*_`"']*(?:deny|approve|challenge)\b/i,
  EXPRESSION,
];

function labelOf(line: string): { word: string; key?: Key; value: string } | undefined {
  const [, written, value = ''] = LABELLED.exec(line) ?? [];
  const word = written?.toLowerCase();
  if (word === undefined) return undefined;
  return { word, key: KEYS.find((key) => word === key || word === `${key}s`), value: value.trim() };
}

export function keyOf(line: string): Key | undefined {
  return labelOf(line)?.key;
}

export function looksLikeExpression(text: string): boolean {
  return EXPRESSION.test(text);
}

/** Takes off the backticks or quotes that wrap a whole value. */
function unwrap(value: string): string {
  const [, mark, inner] = /^(`+|"|')(.*)\1\.?$/s.exec(value) ?? [];
  return mark && inner !== undefined && !inner.includes(mark) ? inner.trim() : value;
}

function continues(value: string, first: Line, next: Line): boolean {
  if (keyOf(next.text) || FENCE.test(next.text)) return false;
  const indent = ({ text }: Line): number => text.search(/[^\s*+-]/);
  const open = value === '' || /(&&|\|\||[(,[])$/.test(value) || /^(`+)[^`]+$/.test(value);
  return open || /^\s*(&&|\|\||[).?:\]])/.test(next.text) || indent(next) > indent(first);
}

/** Parts an entry's lines into its fields and its prose. A fenced `cel` block is its match. */
export function readFields(page: Page, entry: Entry): { fields: Field[]; prose: Line[] } {
  const lines = page.lines({ start: entry.words, end: entry.end }).filter(({ text }) => text.trim() !== '');
  const fields: Field[] = [];
  const prose: Line[] = [];
  for (let index = 0; index < lines.length; index++) {
    const line = lines[index]!;
    const block = FENCE.test(line.text)
      ? page.outline.code.find(({ start, end }) => start < line.end && line.start < end)
      : undefined;
    const last = fields.at(-1);
    const awaited = last?.key === 'match' && last.value === '';
    if (block && (block.language === 'cel' || awaited)) {
      if (awaited) last.value = block.value.trim();
      else fields.push({ key: 'match', value: block.value.trim(), at: line.start });
      while ((lines[index + 1]?.start ?? Infinity) < block.end) index++;
      continue;
    }
    if (block && (/^ya?ml$/.test(block.language) || keyOf(block.value))) continue;
    const { key, value: written = '' } = labelOf(line.text) ?? {};
    if (!key) {
      prose.push(line);
      continue;
    }
    let value = written.replace(/^[|>]-?$/, '');
    while (lines[index + 1] && continues(value, line, lines[index + 1]!)) {
      const more = lines[++index]!.text.trim();
      value = (key === 'match' ? `${value}\n${more}` : `${value} ${more.replace(/^[-*+] /, ',')}`).trim();
    }
    fields.push({ key, value: unwrap(value), at: line.start });
  }
  return { fields, prose };
}

/** Prose is never enforced, so whatever was meant to be must not pass as prose. */
export function refuseAttempts(page: Page, lines: readonly Line[], advice: string): void {
  for (const { text, start } of lines) {
    const { word = '', key, value = '' } = labelOf(text) ?? {};
    const near = (['match', 'effect', 'priority', 'provenance'] as const).find(
      (known) =>
        distance(word, known) <= 2 &&
        (known !== 'match' || /[`=<>(]/.test(value)) &&
        (known !== 'effect' || !value.includes(' ')),
    );
    if (!key && near) page.fault(start, `There is no field "${word}".`, `Did you mean "${near}"?`);
    else if (near || ATTEMPTS.some((attempt) => attempt.test(text)))
      page.fault(
        start,
        'This looks like part of a match, but here it would be read as prose and never enforced.',
        advice,
      );
  }
}
