import { stringify } from 'smol-toml';
import type { Harness } from './tool-use.ts';

export interface ConfigurationFile {
  /** From the project's root. */
  path: string;
  text: string;
}

const TIMEOUT_SECONDS = 30;

/** One word of a POSIX shell. */
export function quoted(word: string): string {
  return /^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", `'\\''`)}'`;
}

function json(path: string, settings: object): ConfigurationFile {
  return { path, text: `${JSON.stringify(settings, null, 2)}\n` };
}

/** `program` starts this command, and `options` name the agent. */
export function configurationOf(
  harness: Harness,
  program: readonly string[],
  options: readonly string[],
): ConfigurationFile[] {
  const [command, ...args] = [...program, 'mcp', ...options];
  const servers = { charter: { command, args } };
  // A program that is missing or killed exits with another code, which would let the tool run.
  const line = `${[...program, 'hook', harness, ...options].map(quoted).join(' ')} || exit 2`;
  const hooks = (timeout: number): object[] => [
    { matcher: '.*', hooks: [{ type: 'command', command: line, timeout }] },
  ];
  switch (harness) {
    case 'claude-code':
      return [
        json('.mcp.json', { mcpServers: servers }),
        json('.claude/settings.local.json', { hooks: { PreToolUse: hooks(TIMEOUT_SECONDS) } }),
      ];
    case 'codex':
      return [
        {
          path: '.codex/config.toml',
          text: stringify({ mcp_servers: servers, hooks: { PreToolUse: hooks(TIMEOUT_SECONDS) } }),
        },
      ];
    case 'gemini-cli':
      return [
        json('.gemini/settings.json', {
          mcpServers: servers,
          hooks: { BeforeTool: hooks(TIMEOUT_SECONDS * 1000) },
        }),
      ];
  }
}
