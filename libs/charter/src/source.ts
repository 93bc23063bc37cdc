import { LIMITS } from '@charter/contracts';
import { isAlias, isMap, isNode, isSeq, LineCounter, type Node, type Pair, parseDocument, visit } from 'yaml';
import type { Fault } from './fault.ts';
import { CHARTER_FILE } from './layout.ts';

export type Path = readonly PropertyKey[];

const MAX_FAULTS = 200;

const YAML_ADVICE: Record<string, string> = {
  TAB_AS_INDENT: 'Indent with spaces.',
  MULTIPLE_DOCS: 'Remove the "---" line, so that the file is one document.',
  TAG_RESOLVE_FAILED: 'Put quotes round a value that starts with "!".',
};
const QUOTING = 'Check the indentation, and put quotes round a value that has ": ", "{" or a leading "*".';

/** What copying from a web page or a chat leaves behind. The parser's own message would not name it. */
function pastingAdvice(text: string): string | undefined {
  if (/^```/m.test(text)) return 'Remove the ``` lines, which are Markdown.';
  const line = text.split('\n').findIndex((each) => /^ *-?\u00A0|:\u00A0/.test(each)) + 1;
  return line > 0 ? `Line ${line} has a non-breaking space. Type an ordinary space there.` : undefined;
}

/** Throws for a value that aliases have made huge or endless, or that a schema could not check. */
function measure(whole: unknown): void {
  let left: number = LIMITS.yamlValues;
  const walk = (value: unknown, depth: number): void => {
    if (--left < 0 || depth > LIMITS.nesting)
      throw new RangeError('it is too large or too deep once aliases are expanded');
    if (typeof value !== 'object' || value === null) return;
    if (Object.hasOwn(value, '__proto__')) throw new RangeError('"__proto__" cannot be a key');
    for (const inner of Object.values(value)) walk(inner, depth + 1);
  };
  walk(whole, 0);
}

/** The text of charter.yaml as a value, with the line of anything in it and the faults found so far. */
export class Source {
  readonly faults: Fault[] = [];
  /** Left out if the text is not sound YAML. */
  readonly value: unknown;
  private readonly lines = new LineCounter();
  private readonly top: Node | null = null;
  /** The YAML library searches afresh for each key and alias, which is too slow for a large file. */
  private readonly pairs = new Map<unknown, Map<PropertyKey, Pair>>();
  private readonly aliased = new Map<unknown, Node>();
  private readonly reported = new Set<string>();

  constructor(text: string) {
    if (text.length > LIMITS.yamlLength) {
      this.record(0, 'The file is larger than 4 MiB.', 'Use wider patterns, or YAML anchors.');
      return;
    }
    const document = parseDocument(text, {
      lineCounter: this.lines,
      schema: 'core',
      resolveKnownTags: false,
      merge: true,
      uniqueKeys: false,
      logLevel: 'error',
      prettyErrors: false,
    });
    // One slip in YAML sets off many errors after it, and only the first is a help.
    const error = document.errors[0] ?? document.warnings[0];
    if (error) {
      const message = error.code === 'MULTIPLE_DOCS' ? 'it holds several documents' : error.message;
      this.record(
        error.pos[0],
        `This is not valid YAML: ${message}.`,
        pastingAdvice(text) ?? YAML_ADVICE[error.code] ?? QUOTING,
      );
      return;
    }
    this.top = document.contents;
    try {
      this.index();
      if (this.faults.length > 0) return;
      const value: unknown = document.toJS({ maxAliasCount: LIMITS.yamlAliases });
      measure(value);
      this.value = value;
    } catch (cause) {
      this.record(0, `The file cannot be read: ${(cause as Error).message}.`);
    }
  }

  /** Once this is true, looking for more faults only costs time. */
  get full(): boolean {
    return this.faults.length >= MAX_FAULTS;
  }

  fault(path: Path, message: string, suggestion?: string): void {
    this.record(this.offsetOf(path), message, suggestion);
  }

  lineOf(path: Path): number {
    return this.lines.linePos(this.offsetOf(path)).line || 1;
  }

  /** The keys of a top-level table as written. An object alone would put those that look like numbers first. */
  keysOf(key: string, table: object): string[] {
    const written = [...(this.pairs.get(this.pairs.get(this.top)?.get(key)?.value)?.keys() ?? [])].map(
      String,
    );
    return [...new Set([...written.filter((name) => Object.hasOwn(table, name)), ...Object.keys(table)])];
  }

  private record(offset: number, message: string, suggestion?: string): void {
    if (this.full || this.reported.has(`${offset} ${message}`)) return;
    this.reported.add(`${offset} ${message}`);
    const { line, col } = this.lines.linePos(offset);
    this.faults.push({ file: CHARTER_FILE, line: line || 1, column: col || 1, message, suggestion });
  }

  private index(): void {
    const anchors = new Map<string, Node>();
    const startOf = (node: unknown): number => (isNode(node) && node.range?.[0]) || 0;
    visit(this.top, {
      Node: (_, node) => {
        if (isAlias(node)) {
          const target = anchors.get(node.source);
          if (target) this.aliased.set(node, target);
          else
            this.record(
              startOf(node),
              `There is no anchor for *${node.source}.`,
              'Put quotes round a value that starts with "*".',
            );
          if (this.aliased.size > LIMITS.yamlAliases) throw new RangeError('it has more than 2,000 aliases');
        } else if (node.anchor) anchors.set(node.anchor, node);
        if (!isMap(node)) return;
        const pairs = new Map<PropertyKey, Pair>();
        for (const pair of node.items) {
          const key = String(pair.key);
          if (isAlias(pair.key)) this.record(startOf(pair.key), 'An alias cannot be a key.', QUOTING);
          else if (pairs.has(key))
            this.record(
              startOf(pair.key),
              `"${key}" is written twice.`,
              'Merge the two entries, or rename one.',
            );
          pairs.set(key, pair);
        }
        this.pairs.set(node, pairs);
      },
    });
  }

  /** Where the last key or item of a path is written, or the nearest thing above it that is. */
  private offsetOf(path: Path): number {
    let node: unknown = this.top;
    let offset = 0;
    for (const step of path) {
      node = this.aliased.get(node) ?? node;
      const pair = this.pairs.get(node)?.get(step);
      node = isSeq(node) ? node.items[Number(step)] : pair?.value;
      const mark = pair ? pair.key : node;
      if (!isNode(mark)) break;
      offset = mark.range?.[0] ?? offset;
    }
    return offset;
  }
}
