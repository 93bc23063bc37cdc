import * as fs from 'node:fs';
import { basename, dirname, resolve } from 'node:path';
import { notedDataFolders } from '../login/data-folders.ts';
import { loginFile } from '../login/saved.ts';
import { absolute, isWithin, meaningsOf, realPath } from './paths.ts';
import type { Script } from './shell.ts';

/** Where each harness reads its hooks and MCP servers from, in any project and in any account. */
const CONFIGURATION =
  /\/(\.claude\/settings(\.local)?\.json|\.claude\.json|\.mcp\.json|\.codex\/(hooks\.json|config\.toml)|\.gemini\/(settings\.json|\.env))$|^(\/private)?\/etc\/(claude-code|codex|gemini-cli)(\/|$)|\/Application Support\/(ClaudeCode|GeminiCli)(\/|$)/i;
const CONFIGURATION_FOLDER = /\/\.(claude|codex|gemini)$/i;
const CONFIGURATION_HOMES = ['CLAUDE_CONFIG_DIR', 'CODEX_HOME'];

/** These neither read nor change what is inside a folder that they are given. */
const SURFACE = new Set('cd df du echo ls mkdir printf pushd realpath stat test tree ['.split(' '));
const OFFLINE = /^(check|init|schema|verify|help|--help|--version)$/;
const LAUNCHERS = /^(npx|npm|pnpm|yarn|bunx?|node)$/;
const LONGEST_PATH = 4_096;
const MOST_MATCHES = 1_000;

/** What no rule, approval or shadow period opens to a harness. */
export class Bounds {
  private readonly places = [
    dirname(loginFile()),
    ...notedDataFolders(),
    ...CONFIGURATION_HOMES.flatMap((name) => process.env[name] || []).flatMap((home) =>
      ['settings.json', 'hooks.json', 'config.toml'].map((file) => `${home}/${file}`),
    ),
  ].flatMap((place) => [resolve(place), realPath(resolve(place))]);

  /** With `whole`, the tool may reach everything beneath the path too. */
  bars(path: string, whole: boolean): boolean {
    return [resolve(path), ...meaningsOf(path)].some(
      (meaning) =>
        this.holds(meaning) ||
        (whole &&
          (CONFIGURATION_FOLDER.test(meaning) || this.places.some((place) => isWithin(place, meaning)))),
    );
  }

  /** Changing the program that runs the hook is as good as changing its configuration. */
  barsWriting(path: string): boolean {
    const program = dirname(realPath(resolve(process.argv[1] ?? '')));
    const own = [program, `${dirname(program)}/dist`];
    return (
      this.bars(path, true) || meaningsOf(path).some((one) => own.some((folder) => isWithin(one, folder)))
    );
  }

  /** Looks for paths inside any text, such as a script for another interpreter. */
  barsText(text: string, folders: readonly string[]): boolean {
    const pieces = new Set(expand(text).split(/[\s'"`=(),;:<>@|&]+|^-\w/));
    return [...pieces].some(
      (piece) => /[./]/.test(piece) && folders.some((folder) => this.holds(resolve(absolute(piece, folder)))),
    );
  }

  barsScript({ commands, texts }: Script, folders: readonly string[]): boolean {
    const reaches = ([program = '', ...words]: string[]): boolean =>
      words.some((word) =>
        folders.some((folder) =>
          candidates(word, folder).some((path) => this.bars(path, !SURFACE.has(basename(program)))),
        ),
      );
    return (
      commands.some(usesLogin) || commands.some(reaches) || texts.some((text) => this.barsText(text, folders))
    );
  }

  private holds(path: string): boolean {
    return CONFIGURATION.test(path) || this.places.some((place) => isWithin(path, place));
  }
}

/** The `charter` command would act as the person who is signed in. */
function usesLogin([program = '', ...words]: string[]): boolean {
  const isCharter = (word: string): boolean => /^(agent-)?charter(\.js|@.*)?$/.test(basename(word));
  const at = isCharter(program)
    ? 0
    : LAUNCHERS.test(basename(program))
      ? words.findIndex(isCharter) + 1 || -1
      : -1;
  return at >= 0 && !OFFLINE.test(words[at] ?? 'help');
}

function expand(text: string): string {
  return text.replace(/\$\{?(\w+)\}?/g, (written, name: string) => process.env[name] ?? written);
}

/** The paths that a word could become, once the shell has expanded it. */
function candidates(word: string, folder: string): string[] {
  if (word === '' || word.length > LONGEST_PATH || word.includes('\n')) return [];
  const path = absolute(expand(word).replace(/^[\w-]+=(?=.)/, ''), folder);
  const matches = /[*?[{]/.test(word) ? fs.globSync(path.replaceAll('**', '*')) : [];
  return [path, ...matches.slice(0, MOST_MATCHES)];
}
