import { createHash } from 'node:crypto';
import type { Fault } from './constitution.ts';
import { type Entry, EXPLICIT_ID, type Outline, outlineOf, type Reading, type Span } from './outline.ts';

export interface Line extends Span {
  text: string;
}

export interface Naming {
  entry: Entry;
  text: string;
  /** From an `id:` line. */
  given?: string;
}

const NAME = /^[a-z\d][\w.-]{0,79}$/;

export function fingerprint(text: string, length = 12): string {
  return createHash('sha256').update(text).digest('hex').slice(0, length);
}

export function wordsIn(text: string): string[] {
  const plain = text
    .normalize('NFKD')
    .toLowerCase()
    .replace(/['’\u0300-\u036f]/g, '');
  return plain.match(/[\p{L}\p{N}][\p{L}\p{N}\p{M}]*/gu) ?? [];
}

/** From the title, or else from the words. Neither depends on where the entry stands, or on its markup. */
function derivedName({ entry, text }: Naming): string {
  const words = wordsIn(entry.title ?? text);
  const spelt = words.filter((word) => /^[a-z\d]{1,24}$/.test(word));
  const whole =
    spelt.length === words.length && words.length <= (entry.title ? 8 : 6) && spelt.join('-').length <= 64;
  if (whole && words.length > 0) return spelt.join('-');
  return [...spelt.slice(0, 5), fingerprint(words.join(' ') || text, 4)]
    .join('-')
    .slice(-64)
    .replace(/^-/, '');
}

const MARGIN = /^\uFEFF?[\p{Zs}\t]*(?:(?:[-*+•◦▪]|\d+[.)]|#+)[\p{Zs}\t]+)?/gmu;

/** Pasted text has bullets and spaces that Markdown does not take for a list's. The length stays the same. */
function withPlainMargins(text: string): string {
  return text.replace(MARGIN, (margin) => margin.replace(/\p{Zs}/gu, ' ').replace(/[•◦▪]/, '-'));
}

/** One Markdown file being read. */
export class Page {
  readonly outline: Outline;
  /** The text with its comments turned into spaces, so that offsets still hold. */
  readonly visible: string;
  private readonly starts: number[];

  constructor(
    readonly file: string,
    written: string,
    reading: Reading,
    private readonly faults: Fault[],
  ) {
    const text = withPlainMargins(written);
    this.outline = outlineOf(text, reading);
    this.visible = this.blank(text, this.outline.comments);
    this.starts = [0, ...text.matchAll(/\r\n?|\n/g).map(({ index, 0: end }) => index + end.length)];
    for (const { start, end } of this.outline.comments) {
      if (!text.endsWith('-->', end))
        this.fault(
          start,
          'This comment is never closed, so it would hide what follows.',
          'End it with "-->".',
        );
    }
  }

  blank(text: string, spans: readonly Span[]): string {
    let [result, at] = ['', 0];
    for (const { start, end } of spans.toSorted((one, other) => one.start - other.start)) {
      if (end <= at) continue;
      result +=
        text.slice(at, Math.max(at, start)) + text.slice(Math.max(at, start), end).replace(/[^\r\n]/g, ' ');
      at = end;
    }
    return result + text.slice(at);
  }

  lineAt(offset: number): number {
    let [low, high] = [0, this.starts.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if (this.starts[middle]! <= offset) low = middle + 1;
      else high = middle;
    }
    return low;
  }

  lines({ start, end }: Span, text = this.visible): Line[] {
    return [...text.slice(start, end).matchAll(/[^\r\n]+/g)].map(({ 0: line, index }) => ({
      text: line,
      start: start + index,
      end: start + index + line.length,
    }));
  }

  sourceAt(offset: number): string {
    return `${this.file}:${this.lineAt(offset)}`;
  }

  fault(offset: number, message: string, suggestion?: string): void {
    this.faults.push({ file: this.file, line: this.lineAt(offset), message, suggestion });
  }

  /** An id for each entry. Two that would share a derived one are told apart by what they say. */
  ids(prefix: string, namings: readonly Naming[]): string[] {
    const taken = new Map<string, number>();
    const explicit = namings.map(({ entry, given }) => {
      const written = given ?? EXPLICIT_ID.exec(this.visible.slice(entry.start, entry.end))?.[1];
      if (written === undefined) return undefined;
      const lower = written.toLowerCase();
      const name = lower.startsWith(prefix) ? lower.slice(prefix.length) : lower;
      const earlier = taken.get(name);
      if (!NAME.test(name))
        this.fault(
          entry.start,
          `"${written}" cannot be an id.`,
          'Use up to 80 letters, digits, ".", "_" and "-".',
        );
      else if (earlier !== undefined)
        this.fault(
          entry.start,
          `The id "${name}" is already used on line ${earlier}.`,
          'Rename one of them.',
        );
      taken.set(name, this.lineAt(entry.start));
      return name;
    });
    const names = namings.map((naming, index) => explicit[index] ?? derivedName(naming));
    const sharing = Map.groupBy(names, (name) => name);
    const copies = new Map<string, number>();
    return names.map((name, index) => {
      if (explicit[index] !== undefined || sharing.get(name)?.length === 1) return prefix + name;
      const { words, end } = namings[index]!.entry;
      const distinct = `${name}-${fingerprint(this.visible.slice(words, end).replace(/\s+/g, ' '), 6)}`;
      const copy = (copies.get(distinct) ?? 0) + 1;
      copies.set(distinct, copy);
      return prefix + distinct + (copy > 1 ? `-${copy}` : '');
    });
  }
}

/** Plain line ends, no trailing spaces and no runs of blank lines. */
export function tidy(text: string): string {
  return text
    .split(/\r\n?|\n/)
    .map((line) => line.trimEnd())
    .join('\n')
    .replace(/\n{3,}/g, '\n\n')
    .trim();
}

/** An entry's words on one line. A heading becomes the first sentence. */
export function oneLine({ form }: Entry, lines: readonly string[]): string {
  return lines
    .map((line) => line.replace(EXPLICIT_ID, '').trim())
    .filter((line) => /[^\s=*+-]/.test(line))
    .map((line, index, all) =>
      index === 0 && form === 'section' && all.length > 1
        ? line.replace(/ #+$/, '').replace(/(?<=[\p{L}\p{N}])$/u, '.')
        : line,
    )
    .join(' ')
    .replace(/\s+/g, ' ');
}
