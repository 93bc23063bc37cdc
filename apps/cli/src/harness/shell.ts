import { basename } from 'node:path';
import { forEachChild, parse, type Command, type Redirect, type SyntaxNode, type Word } from 'unbash';

/** What a shell script would do, as far as its text tells. Paths are as written, from any of `folders`. */
export interface Script {
  /** The words of every simple command, and of each command that one of those would run. */
  commands: string[][];
  variables: string[];
  reads: string[];
  writes: string[];
  /** Where it changes directory to, in order. */
  folders: string[];
  /** Every other piece of text in it, which could still name a file. */
  texts: string[];
  /** Some of it cannot be parsed, or is not known until it runs. */
  opaque: boolean;
}

const DEEPEST = 8;
const STREAMS = /^\/dev\/(null|stdin|stdout|stderr)$/;
const SHELLS = /^(ba|da|z|k|a|fi|t?c)?sh$/;
/** These run the command that follows their own options. */
const WRAPPERS = new Set(
  'builtin busybox chroot command doas env exec flock ionice nice nohup parallel setsid stdbuf sudo time timeout watch xargs'.split(
    ' ',
  ),
);
/** These run, or change the meaning of, text that is not among their words. */
const INDIRECT = new Set(
  'alias chroot declare enable flock getopts hash let local mapfile parallel popd read readarray shopt su trap typeset watch xargs'.split(
    ' ',
  ),
);
/** Syntax whose meaning is all in its children. Anything else is expanded or evaluated only when it runs. */
const STATIC = new Set<SyntaxNode['type']>([
  ...([
    'Script',
    'Statement',
    'CompoundList',
    'AndOr',
    'Pipeline',
    'Time',
    'Negation',
    'Subshell',
    'BraceGroup',
  ] as const),
  ...([
    'If',
    'Elif',
    'While',
    'For',
    'Case',
    'CaseItem',
    'Command',
    'Assignment',
    'Redirected',
    'Redirect',
  ] as const),
  ...(['FileDescriptor', 'HereString', 'HereDoc', 'HereDocDelimiter', 'HereDocBody'] as const),
  ...(['Word', 'Literal', 'SingleQuoted', 'DoubleQuoted', 'AnsiCQuoted'] as const),
]);

/** Only an unquoted `~` is the home folder. */
function valueOf({ text, value }: Word): string {
  return value.startsWith('~') && !text.startsWith('~') ? `./${value}` : value;
}

class Reader {
  readonly script: Script = {
    commands: [],
    variables: [],
    reads: [],
    writes: [],
    folders: [],
    texts: [],
    opaque: false,
  };
  private loops = 0;
  private depth = 0;

  read(source: string): void {
    if (++this.depth > DEEPEST) this.script.opaque = true;
    else this.visit(parse(source));
    this.depth--;
  }

  private readonly visit = (node: SyntaxNode): void => {
    const { script } = this;
    if (!STATIC.has(node.type) || (node.type === 'Script' && node.errors?.length)) script.opaque = true;
    if (node.type === 'Command') this.command(node);
    else if (node.type === 'Redirect') this.redirect(node);
    else if (node.type === 'For') script.variables.push(node.name.value);
    else if (node.type === 'HereDocBody') script.texts.push(node.text);
    else if (node.type === 'Assignment') {
      script.variables.push(node.name);
      if (node.index) script.opaque = true;
    } else if (node.type === 'Word') {
      script.texts.push(node.value);
      if (/^~[^/]/.test(node.text)) script.opaque = true;
    }
    const repeats = Number(node.type === 'For' || node.type === 'While');
    this.loops += repeats;
    forEachChild(node, this.visit);
    this.loops -= repeats;
  };

  private redirect({ operator, target }: Redirect): void {
    const path = target ? valueOf(target) : '';
    if (STREAMS.test(path) || (operator.endsWith('&') && /^(\d+-?|-)$/.test(path))) return;
    // To Bash, `>&-rm` closes a stream and runs `rm`. The parser takes it for a file.
    if (operator.endsWith('&') && path.startsWith('-')) this.script.opaque = true;
    // Bash opens a connection for these, not a file.
    if (path === '' || /^\/dev\/(tcp|udp)\//.test(path)) this.script.opaque = true;
    if (operator.includes('<')) this.script.reads.push(path);
    if (operator.includes('>')) this.script.writes.push(path);
  }

  private command({ name, args }: Command): void {
    if (name) this.run([name, ...args].map((word) => (word.type === 'Word' ? valueOf(word) : word.text)));
  }

  private run(words: string[]): void {
    const { script } = this;
    const [first = '', ...rest] = words;
    const program = basename(first);
    script.commands.push(words);
    if (INDIRECT.has(program) || (program === 'printf' && rest[0]?.startsWith('-v'))) script.opaque = true;
    if (program === 'cd' || program === 'pushd') this.changeFolder(rest);
    else if (program === 'eval') this.read(rest.join(' '));
    else if (SHELLS.test(program)) this.shell(program, rest);
    else if (WRAPPERS.has(program)) this.wrapped(rest);
    else if (program === 'source' || program === '.') script.opaque ||= !rest[0] || STREAMS.test(rest[0]);
    else if (program === 'find') {
      for (const [at, word] of rest.entries()) {
        if (!/^-(exec|ok)(dir)?$/.test(word)) continue;
        script.opaque = true;
        const end = rest.findIndex((last, index) => index > at && (last === ';' || last === '+'));
        this.nested(rest.slice(at + 1, end < 0 ? undefined : end));
      }
    }
  }

  private nested(words: string[]): void {
    if (++this.depth > DEEPEST) this.script.opaque = true;
    else if (words.length > 0) this.run(words);
    this.depth--;
  }

  private changeFolder([folder = '~', ...more]: string[]): void {
    if (this.loops > 0 || more.length > 0 || /^[-+]/.test(folder)) this.script.opaque = true;
    this.script.folders.push(more.at(-1) ?? folder);
  }

  private shell(program: string, rest: string[]): void {
    const at = rest.findIndex((word) => /^-[a-z]*c[a-z]*$/.test(word));
    const source = at < 0 ? undefined : rest.slice(at + 1).find((word) => !word.startsWith('-'));
    const [option = '-'] = rest;
    if (source !== undefined) this.read(source);
    const known =
      source === undefined
        ? !/^[-+]/.test(option) && !STREAMS.test(option)
        : /^(ba|da)?sh$/.test(program) && /^-[celux]+$/.test(option) && rest[1] === source;
    if (!known) this.script.opaque = true;
  }

  /** Only the wrapper knows which of its options take a value, so with any the command is a guess. */
  private wrapped(rest: string[]): void {
    const start = rest.findIndex((word) => !/^(-|\w+=|[\d.]+[smhd]?$)/.test(word));
    const own = start < 0 ? rest : rest.slice(0, start);
    if (own.some((word) => word.startsWith('-'))) this.script.opaque = true;
    this.script.variables.push(...own.flatMap((word) => /^\w+(?==)/.exec(word) ?? []));
    if (start >= 0) this.nested(rest.slice(start));
  }
}

export function readScript(source: string): Script {
  const reader = new Reader();
  reader.read(source);
  return reader.script;
}
