import { readFile, stat } from 'node:fs/promises';
import { LIMITS } from '@charter/contracts';
import { legacyHookDecode } from '@exodus/bytes/encoding-lite.js';
import JSON5 from 'json5';
import { parse as parseToml } from 'smol-toml';
import { z } from 'zod';
import { EXIT, Failure } from '../exit.ts';

const scalar = z.union([z.string(), z.number(), z.boolean()]).transform(String);
const values = z.record(z.string(), scalar.nullable()).nullish();

/** One server, under the names that the various clients give its fields. */
export const savedServer = z.object({
  command: z.string().trim().min(1).optional(),
  args: z.array(scalar).nullish(),
  env: values,
  cwd: z.string().optional(),
  envFile: z.string().optional(),
  url: z.string().optional(),
  serverUrl: z.string().optional(),
  httpUrl: z.string().optional(),
  headers: values,
  http_headers: values,
  bearer_token_env_var: z.string().optional(),
  type: z.string().optional(),
  disabled: z.boolean().optional(),
  enabled: z.boolean().optional(),
});
export type SavedServer = z.output<typeof savedServer>;

const TABLES = /^(mcp[_-]?servers|servers)$/i;

function entriesOf(value: unknown): [string, unknown][] {
  return typeof value === 'object' && value !== null && !Array.isArray(value) ? Object.entries(value) : [];
}

/** VS Code's settings nest the table under `mcp`, and Claude Code keeps one for each of its `projects`. */
function serversIn(document: unknown): [string, unknown][] {
  return entriesOf(document).flatMap(([key, value]) => {
    if (TABLES.test(key)) return entriesOf(value);
    if (key === 'projects') return entriesOf(value).flatMap(([, project]) => serversIn(project));
    return key === 'mcp' ? serversIn(value) : [];
  });
}

/** The servers in an MCP client's settings, by name, as they are written. */
export async function readServers(file: string): Promise<[name: string, server: unknown][]> {
  const refuse = (why: string): never => {
    throw new Failure(`${file} ${why}`, EXIT.usage);
  };
  const unreadable = ({ code }: NodeJS.ErrnoException): never => refuse(`cannot be read (${code}).`);
  if ((await stat(file).catch(unreadable)).size > LIMITS.charterBytes)
    refuse('is too large to be a list of servers.');
  const text = legacyHookDecode(await readFile(file).catch(unreadable), 'utf-8');
  const toml = /\.toml$/i.test(file);
  let document: unknown;
  try {
    document = toml ? parseToml(text) : JSON5.parse(text);
  } catch (error) {
    // The parser's own message may quote the line, and a credential with it.
    const { line, lineNumber } = error as { line?: number; lineNumber?: number };
    refuse(`is not valid ${toml ? 'TOML' : 'JSON'}: see line ${line ?? lineNumber}.`);
  }
  const servers = serversIn(document);
  return servers.length > 0 ? servers : refuse('names no servers. They belong under "mcpServers".');
}
