import type { Heading, List, Nodes, RootContent } from 'mdast';
import { fromMarkdown } from 'mdast-util-from-markdown';
import { toString } from 'mdast-util-to-string';

export interface Span {
  start: number;
  end: number;
}

/** One value, heuristic or axiom: a list item, a heading with all that is under it, or a paragraph. */
export interface Entry extends Span {
  form: 'item' | 'section' | 'paragraph';
  /** Where its words begin, after any bullet, number or "#". */
  words: number;
  /** Its heading, or the bold words that it opens with. */
  title?: string;
}

export interface Outline {
  frontMatter: string;
  /** Where the text begins, after any byte order mark and front matter. */
  body: number;
  entries: Entry[];
  headings: Span[];
  comments: Span[];
  code: (Span & { language: string; value: string })[];
}

interface Section {
  heading?: Heading;
  blocks: RootContent[];
  children: Section[];
}

/** Says whether some text is a setting of the entry above it, or can stand as an entry alone. */
export interface Reading {
  isField(text: string): boolean;
  standsAlone(text: string): boolean;
}

const FRONT_MATTER =
  /^\uFEFF?(?:\s*---[ \t]*\r?\n(?=\s*[\w"'-]+ ?:|---|# .*\r?\n[\w-]+:)((?:.*\r?\n)*?)(?:---|\.\.\.)[ \t]*(?:\r?\n|$))?/;
const NUMBERED = /^(?:(?:value|principle|rule|heuristic|axiom) ?|[hv]-?)?\d+(?:[.):]|\s+[-–—])\s+/i;
const ABOUT =
  /^(introduction|preamble|purpose|about( .*)?|overview|background|(table of )?contents|notes?|how to .*|format|examples?|see also|references|change ?log|history|amend.*)$/i;
const GATHERS =
  /^(?:[\p{L}’']+ )?(values|principles|heuristics|rules|axioms|truths|boundaries|beliefs|lessons)$/iu;
export const EXPLICIT_ID = /[ \t]*\{#([^\s{}]*)\}/;

export function splitFrontMatter(text: string): { frontMatter: string; body: number } {
  const [whole = '', frontMatter = ''] = FRONT_MATTER.exec(text) ?? [];
  return { frontMatter, body: whole.length };
}

function sectionsOf(blocks: readonly RootContent[]): Section {
  const root: Section = { blocks: [], children: [] };
  const open = [root];
  for (const block of blocks) {
    if (block.type !== 'heading') {
      open.at(-1)!.blocks.push(block);
      continue;
    }
    while ((open.at(-1)!.heading?.depth ?? 0) >= block.depth) open.pop();
    const section = { heading: block, blocks: [], children: [] };
    open.at(-1)!.children.push(section);
    open.push(section);
  }
  return root;
}

function lastOf({ heading, blocks, children }: Section): Nodes {
  const child = children.at(-1);
  return child ? lastOf(child) : (blocks.findLast(({ type }) => type !== 'thematicBreak') ?? heading!);
}

class Outliner {
  readonly entries: Entry[] = [];

  constructor(
    private readonly text: string,
    private readonly body: number,
    private readonly reading: Reading,
  ) {}

  span({ position }: Nodes): Span {
    const [start, end] = [this.body + position!.start.offset!, this.body + position!.end.offset!];
    return { start, end: start + this.text.slice(start, end).trimEnd().length };
  }

  /** A lone heading over everything is the file's title. */
  read(root: Section): void {
    const [first] = root.children;
    const titled =
      first && !this.declares(first) && (root.children.length === 1 || GATHERS.test(this.name(first)));
    if (!titled) return this.gather(root, true);
    this.gather(
      { blocks: [...root.blocks, ...first.blocks], children: [...first.children, ...root.children.slice(1)] },
      true,
    );
  }

  private source(node: Nodes): string {
    const { start, end } = this.span(node);
    return this.text.slice(start, end);
  }

  private name({ heading }: Section): string {
    return toString(heading).trim().replace(/:$/, '');
  }

  private isField(node: Nodes): boolean {
    if (node.type === 'list') return this.isField(node.children[0]!);
    return node.type === 'code'
      ? /^(cel|ya?ml)$/i.test(node.lang ?? '')
      : this.reading.isField(this.source(node));
  }

  private lists({ blocks }: Section): List[] {
    return blocks.filter((block): block is List => block.type === 'list' && !this.isField(block));
  }

  /** Whether a heading is an entry beyond doubt, whatever is under it. */
  private declares(section: Section): boolean {
    const name = this.name(section);
    if (EXPLICIT_ID.test(name) || this.reading.standsAlone(name.replace(NUMBERED, ''))) return true;
    const alone = section.blocks.filter((block) => this.standsAlone(block)).length;
    return (
      section.heading!.depth > 1 &&
      alone < 2 &&
      this.lists(section).length === 0 &&
      section.blocks.some((block) => this.isField(block))
    );
  }

  private standsAlone(node: Nodes): boolean {
    return /^(paragraph|listItem)$/.test(node.type) && this.reading.standsAlone(toString(node));
  }

  /** Whether a heading only gathers entries. Bullets after a finished paragraph are that paragraph's details. */
  private gathers(section: Section): boolean {
    if (this.declares(section)) return false;
    const name = this.name(section);
    const lists = this.lists(section);
    const parts = [...section.blocks, ...lists.flatMap(({ children }) => children)];
    const alone = parts.filter((part) => this.standsAlone(part));
    if (alone.length > 1 || alone[0]?.type === 'listItem' || GATHERS.test(name)) return true;
    if (NUMBERED.test(name) && section.children.length === 0) return false;
    const [opening] = section.blocks;
    if (opening?.type === 'paragraph' && !toString(opening).endsWith(':'))
      return section.children.length > 1 || lists.some(({ ordered }) => ordered);
    return lists.length > 0 || section.children.length > 0;
  }

  private gather(section: Section, top = false): void {
    const children = section.children.filter((child) => !ABOUT.test(this.name(child)));
    const before = this.entries.length;
    this.loose(section.blocks, top && children.length > 0);
    // With nothing else to go by, each paragraph is one.
    if (this.entries.length === before && children.length === 0) this.loose(section.blocks, false, true);
    const listed =
      this.entries.length > before && section.blocks.some((each) => each.type === 'list' && each.ordered);
    const apart =
      listed || children.some((child) => /^(our |core )?(values|heuristics)$/i.test(this.name(child)));
    for (const child of children) {
      if (this.gathers(child)) this.gather(child);
      else if (!apart || this.declares(child))
        this.add('section', child.heading!, lastOf(child), child.heading);
    }
  }

  private loose(blocks: readonly RootContent[], introduction: boolean, everyParagraph = false): void {
    let above: Entry | undefined;
    for (const block of blocks.flatMap((each): RootContent[] =>
      each.type === 'list' ? each.children : [each],
    )) {
      const opening = block.type === 'listItem' ? block.children[0] : block;
      if (!opening) continue;
      const [lead] = opening.type === 'paragraph' ? opening.children : [];
      const title = opening.type === 'heading' ? opening : lead?.type === 'strong' ? lead : undefined;
      if (
        this.isField(block) ||
        (block.type === 'code' && above && /:\W*$/.test(this.text.slice(above.start, above.end).slice(-8)))
      ) {
        if (above) above.end = this.span(block).end;
      } else if (block.type === 'listItem') above = this.add('item', block, block, title);
      else if (
        block.type === 'paragraph' &&
        (everyParagraph ||
          this.standsAlone(block) ||
          (title && !introduction && !ABOUT.test(toString(title).replace(/[:.]$/, ''))))
      )
        above = this.add('paragraph', block, block, title);
      else above = undefined;
    }
  }

  private add(form: Entry['form'], first: Nodes, last: Nodes, title?: Nodes): Entry {
    const { start } = this.span(first);
    const { end } = this.span(last);
    const marker = /^(?:(?:[-*+]|\d+[.)])\s+)?(?:#+\s+)?/.exec(this.text.slice(start, end))![0].length;
    const words = start + marker + (NUMBERED.exec(this.text.slice(start + marker, end))?.[0].length ?? 0);
    const name = title && toString(title).replace(NUMBERED, '');
    const entry = {
      form,
      start,
      end,
      words,
      ...(name && !/^(when(ever)?|if|always|never)\W*$/i.test(name) && { title: name }),
    };
    this.entries.push(entry);
    return entry;
  }
}

/** Finds the entries of a file, however its author chose to lay them out. */
export function outlineOf(text: string, reading: Reading): Outline {
  const { frontMatter, body } = splitFrontMatter(text);
  const tree = fromMarkdown(text.slice(body));
  const outliner = new Outliner(text, body, reading);
  outliner.read(sectionsOf(tree.children));
  const outline: Outline = {
    frontMatter,
    body,
    entries: outliner.entries,
    headings: [],
    comments: [],
    code: [],
  };
  const pending: Nodes[] = [tree];
  for (let node = pending.pop(); node; node = pending.pop()) {
    if (node.type === 'heading') outline.headings.push(outliner.span(node));
    else if (node.type === 'code')
      outline.code.push({
        ...outliner.span(node),
        language: node.lang?.toLowerCase() ?? '',
        value: node.value,
      });
    else if (node.type === 'html' && node.value.trimStart().startsWith('<!--')) {
      const { start, end } = outliner.span(node);
      const close = text.indexOf('-->', start);
      outline.comments.push({ start, end: close < 0 ? end : Math.min(end, close + 3) });
    }
    if ('children' in node) for (const child of node.children.toReversed()) pending.push(child);
  }
  return outline;
}
