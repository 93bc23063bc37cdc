import {
  type Document,
  isAlias,
  isMap,
  isNode,
  isScalar,
  isSeq,
  LineCounter,
  parseDocument,
  visit,
} from 'yaml';
import type { Fault } from './fault.ts';
import { CHARTER_FILE } from './layout.ts';

export type Path = readonly PropertyKey[];

const MAX_CHARACTERS = 4 * 1024 * 1024;
const MAX_VALUES = 1_000_000;
const MAX_DEPTH = 64;
const MAX_ALIASES = 10_000;
const MAX_FAULTS = 200;

const YAML_ADVICE: Record<string, string> = {
  TAB_AS_INDENT: 'Indent with spaces.',
  DUPLICATE_KEY: 'Merge the two entries, or rename one.',
  MULTIPLE_DOCS: 'Remove the "---" line, so that the file is one document.',
  TAG_RESOLVE_FAILED: 'Put quotes round a value that starts with "!".',
};
const QUOTING = 'Check the indentation, and put quotes round a value that has ": ", "{" or a leading "*".';

/** The text of charter.yaml as a value, with the line of anything in it and the faults found so far. */
export class Source {
  readonly faults: Fault[] = [];
  /** Only meaningful while there are no faults. */
  readonly value: unknown;
  private readonly lines = new LineCounter();
  private readonly document: Document;
  private readonly reported = new Set<string>();

  constructor(text: string) {
    const tooLong = text.length > MAX_CHARACTERS;
    this.document = parseDocument(tooLong ? '' : text, {
      lineCounter: this.lines,
      schema: 'core',
      resolveKnownTags: false,
      merge: true,
      prettyErrors: false,
    });
    if (tooLong) this.fault([], 'The file is larger than 4 MiB.', 'Use wider patterns, or YAML anchors.');
    // One slip in YAML sets off many errors after it, and only the first is a help.
    const [error] = [...this.document.errors, ...this.document.warnings];
    if (error) {
      const message = error.code === 'MULTIPLE_DOCS' ? 'it holds several documents' : error.message;
      this.record(error.pos[0], `This is not valid YAML: ${message}.`, YAML_ADVICE[error.code] ?? QUOTING);
    }
    if (this.faults.length === 0) this.value = this.expand();
  }

  lineOf(path: Path): number {
    return this.lines.linePos(this.offsetOf(path)).line || 1;
  }

  /** A table's keys as they were written. An object alone would put those that look like numbers first. */
  keysAt(path: Path, table: object): string[] {
    const node = this.document.getIn(path);
    const written = isMap(node) ? node.items.map(({ key }) => String(key)) : [];
    return [...new Set([...written.filter((key) => Object.hasOwn(table, key)), ...Object.keys(table)])];
  }

  /** Once this is true, looking for more faults only costs time. */
  get full(): boolean {
    return this.faults.length >= MAX_FAULTS;
  }

  fault(path: Path, message: string, suggestion?: string): void {
    if (!this.full) this.record(this.offsetOf(path), message, suggestion);
  }

  private record(offset: number, message: string, suggestion?: string): void {
    const { line, col } = this.lines.linePos(offset);
    if (this.reported.has(`${offset} ${message}`)) return;
    this.reported.add(`${offset} ${message}`);
    this.faults.push({ file: CHARTER_FILE, line: line || 1, column: col || 1, message, suggestion });
  }

  /** Where the last key or item of a path is written, or the nearest thing above it that is. */
  private offsetOf(path: Path): number {
    let node: unknown = this.document.contents;
    let offset = 0;
    for (const step of path) {
      if (isAlias(node)) node = node.resolve(this.document);
      const pair = isMap(node)
        ? node.items.find(({ key }) => isScalar(key) && String(key.value) === step)
        : undefined;
      node = isSeq(node) ? node.items[Number(step)] : pair?.value;
      const mark = pair ? pair.key : node;
      if (!isNode(mark)) break;
      offset = mark.range?.[0] ?? offset;
    }
    return offset;
  }

  private expand(): unknown {
    let left = MAX_VALUES;
    const measure = (value: unknown, depth: number): void => {
      if (--left < 0 || depth > MAX_DEPTH)
        throw new RangeError('it is too large or too deep once aliases are expanded');
      if (typeof value !== 'object' || value === null) return;
      if (Object.hasOwn(value, '__proto__')) throw new RangeError('"__proto__" cannot be a key');
      for (const inner of Object.values(value)) measure(inner, depth + 1);
    };
    try {
      const value: unknown = this.document.toJS({ maxAliasCount: MAX_ALIASES });
      measure(value, 0);
      return value;
    } catch (error) {
      const { message } = error as Error;
      const alias = /^Unresolved alias.*: (.*)$/.exec(message)?.[1];
      const offset = alias === undefined ? 0 : this.offsetOfAlias(alias);
      this.record(
        offset,
        `The file cannot be read: ${message}.`,
        alias && 'Put quotes round a value that starts with "*".',
      );
      return undefined;
    }
  }

  private offsetOfAlias(name: string): number {
    let offset: number | undefined;
    visit(this.document, {
      Alias(_, node) {
        if (node.source === name) offset ??= node.range?.[0];
      },
    });
    return offset ?? 0;
  }
}
