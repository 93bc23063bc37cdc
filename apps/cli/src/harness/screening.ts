import * as fs from 'node:fs';
import { basename, resolve } from 'node:path';
import type { Input } from '@charter/client';
import { Bounds } from './bounds.ts';
import { absolute, meaningsOf } from './paths.ts';
import type { Script } from './shell.ts';
import type { ToolUse } from './tool-use.ts';

type Screening = Required<Input<'screen'>>;
type Need = Screening['needs'][number];

const MOST_FOLDERS = 16;

/** A folder stands for all that is in it, so that a rule on `folder/*` covers it. */
function fileNeed(verb: 'read' | 'write', path: string): Need {
  const target = path.split('/').filter(Boolean);
  return { verb, target: fs.existsSync(`${path}/`) ? [...target, '*'] : target };
}

function fetchNeed(url: string): Need {
  const { hostname, pathname } = new URL(url);
  const segments = pathname.split('/').filter(Boolean).map(decodeURIComponent);
  return {
    verb: 'fetch',
    target: [hostname.replace(/\.$/, ''), ...(segments.length > 0 ? segments : ['*'])],
  };
}

function textsIn(value: unknown): string[] {
  if (typeof value === 'string') return [value];
  return typeof value === 'object' && value !== null ? Object.values(value).flatMap(textsIn) : [];
}

/** For a program that searches whole folders, the words that may say which. Its first operand is what it looks for. */
function searchedBy([program = '', ...rest]: readonly string[]): string[] | undefined {
  const name = basename(program);
  const recursive = rest.some((word) => /^-[a-zA-Z]*[rR]|^--.*recurs|^recurse$/.test(word));
  if (!/^(rg|ag|ack)$/.test(name) && !(/^[ef]?grep$/.test(name) && recursive)) return undefined;
  return rest.filter((word) => word !== '' && !word.startsWith('-')).slice(1);
}

/** Works out what a tool call needs, from its text and from the files that are there now. */
class Survey {
  readonly screening: Screening;
  private readonly bounds = new Bounds();
  /** Any `cd` may fail or be skipped, so a relative path is judged from every folder that it could start in. */
  private folders: string[];

  constructor({ tool, input, cwd, foreign = false }: ToolUse) {
    this.screening = {
      tool,
      input,
      cwd,
      needs: [],
      mentions: [],
      searches: [],
      opaque: foreign,
      barred: false,
    };
    const start = typeof input.dir_path === 'string' && 'command' in input ? input.dir_path : '.';
    this.folders = [resolve(cwd, start)];
  }

  files(verb: 'read' | 'write', paths: readonly string[] = [], whole = false): void {
    const { screening, bounds } = this;
    for (const path of this.placed(paths)) {
      const needs = meaningsOf(path).map((meaning) => fileNeed(verb, meaning));
      screening.needs.push(...needs);
      if (whole) screening.searches.push(...needs);
      screening.mentions.push(fileNeed(verb, resolve(path)));
      screening.barred ||= verb === 'write' ? bounds.barsWriting(path) : bounds.bars(path, whole);
    }
  }

  script(script: Script): void {
    const { screening } = this;
    for (const folder of script.folders) {
      if (this.folders.length >= MOST_FOLDERS) screening.opaque = true;
      else this.folders = [...new Set([...this.folders, ...this.placed([folder]).flatMap(meaningsOf)])];
    }
    for (const words of script.commands) {
      const [program = '', ...rest] = words;
      screening.needs.push({ verb: 'run', target: words });
      if (program.includes('/'))
        screening.mentions.push({ verb: 'run', target: [basename(program), ...rest] });
      const named = this.placed(rest.filter(Boolean)).filter((path) => fs.existsSync(path));
      const meant = named.flatMap((path) => [resolve(path), ...meaningsOf(path)]);
      screening.mentions.push(...[...new Set(meant)].map((path) => fileNeed('read', path)));
      this.search(searchedBy(words));
    }
    screening.needs.push(...script.variables.map((name): Need => ({ verb: 'set', target: [name] })));
    this.files('read', script.reads);
    this.files('write', script.writes);
    if (screening.needs.length === 0) screening.needs.push({ verb: 'run', target: [''] });
    screening.opaque ||= script.opaque;
    screening.barred ||=
      this.folders.some((folder) => this.bounds.bars(folder, false)) ||
      this.bounds.barsScript(script, this.folders);
  }

  /** A tool that we know nothing of is judged by its name, and kept off what is out of bounds as far as its input shows. */
  other(): void {
    const { screening } = this;
    screening.needs.push({ verb: 'use', target: [screening.tool] });
    screening.barred ||= textsIn(screening.input).some((text) => this.bounds.barsText(text, this.folders));
  }

  /** Given no path that exists, such a program searches where it stands. */
  private search(operands: string[] | undefined): void {
    if (!operands) return;
    const named = this.placed(operands).filter((path) => fs.existsSync(path));
    for (const path of named.length > 0 ? named : this.folders) {
      this.screening.searches.push(...meaningsOf(path).map((meaning) => fileNeed('read', meaning)));
      this.screening.barred ||= this.bounds.bars(path, true);
    }
  }

  private placed(paths: readonly string[]): string[] {
    return [...new Set(paths.flatMap((path) => this.folders.map((folder) => absolute(path, folder))))];
  }
}

export async function screeningOf(use: ToolUse): Promise<Screening> {
  const survey = new Survey(use);
  if (use.script !== undefined) survey.script((await import('./shell.ts')).readScript(use.script));
  survey.files('read', use.reads);
  survey.files('read', use.lists);
  survey.files('read', use.searches, true);
  survey.files('write', use.writes);
  survey.screening.needs.push(...(use.urls ?? []).map(fetchNeed));
  if (survey.screening.needs.length === 0) survey.other();
  return survey.screening;
}
