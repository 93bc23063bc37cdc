import { Failure } from '../exit.ts';

export const HARNESSES = ['claude-code', 'codex', 'gemini-cli'] as const;
export type Harness = (typeof HARNESSES)[number];

type Fields = Record<string, unknown>;

/** One tool call, in the same terms for every harness. Paths are as the model wrote them. */
export interface ToolUse {
  tool: string;
  cwd: string;
  input: Fields;
  script?: string;
  /** The script is not Bash. Reading it as Bash can still find what is denied, but never all that it does. */
  foreign?: boolean;
  reads?: string[];
  /** Folders or files whose whole content it looks through. */
  searches?: string[];
  /** Folders in which it sees only names. */
  lists?: string[];
  writes?: string[];
  urls?: string[];
}

function isFields(value: unknown): value is Fields {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

function text(fields: Fields, ...names: string[]): string {
  const value = names.map((name) => fields[name]).find((one) => one !== undefined && one !== null);
  if (typeof value === 'string' && value !== '') return value;
  throw new Failure(`The tool call has no text in "${names[0]}".`);
}

function folderOf(input: Fields): string {
  return (input.dir_path ?? input.path ?? '') === '' ? '.' : text(input, 'dir_path', 'path');
}

/** The folder that a glob cannot leave. One that climbs after a wildcard could reach anything. */
function rootOf(glob: string, folder: string): string {
  const segments = glob.split('/');
  const wild = segments.findIndex((segment) => /[*?[{]/.test(segment));
  if (wild >= 0 && /\.\.|[{,][/~]/.test(segments.slice(wild).join('/'))) return '/';
  const fixed = (wild < 0 ? segments : segments.slice(0, wild)).join('/');
  return /^[/~]/.test(glob) ? fixed || '/' : `${folder}/${fixed}`;
}

function shell({ description, ...input }: Fields): Partial<ToolUse> {
  // A model words its description afresh each time, which must not make a retry a different call.
  return { input, script: text(input, 'command') };
}

function patched(input: Fields): Partial<ToolUse> {
  const headers = text(input, 'command').matchAll(
    /^[^\S\n]*\*\*\* (?:(?:Add|Update|Delete) File|Move to): ([^\n]+)/gm,
  );
  const writes = Array.from(headers, ([, path = '']) => path.trim());
  if (writes.length === 0) throw new Failure('The patch names no file.');
  return { writes };
}

const read = (input: Fields): Partial<ToolUse> => ({
  reads: [text(input, 'file_path', 'absolute_path', 'path')],
});
const write = (input: Fields): Partial<ToolUse> => ({ writes: [text(input, 'file_path', 'notebook_path')] });
const search = (input: Fields): Partial<ToolUse> => ({ searches: [folderOf(input)] });
const list = (input: Fields): Partial<ToolUse> => ({ lists: [folderOf(input)] });
const glob = (input: Fields): Partial<ToolUse> => ({
  lists: [rootOf(text(input, 'pattern'), folderOf(input))],
});

/** The harnesses' names for their tools do not clash, so one table serves all three. */
const TOOLS = new Map<string, (input: Fields) => Partial<ToolUse>>([
  ['Bash', shell],
  ['PowerShell', (input) => ({ ...shell(input), foreign: true })],
  ['Read', read],
  ['Write', write],
  ['Edit', write],
  ['MultiEdit', write],
  ['NotebookEdit', write],
  ['Grep', search],
  ['Glob', glob],
  ['LS', list],
  ['WebFetch', (input) => ({ urls: [text(input, 'url')] })],
  ['Monitor', (input) => ('command' in input ? shell(input) : {})],

  ['apply_patch', patched],
  ['view_image', read],

  ['run_shell_command', shell],
  ['read_file', read],
  ['write_file', write],
  ['replace', write],
  ['grep_search', search],
  ['search_file_content', search],
  ['glob', glob],
  ['list_directory', list],
  [
    'read_many_files',
    ({ include, paths }) => ({
      searches: [include ?? [], paths ?? []].flat().map((one) => rootOf(String(one), '.')),
    }),
  ],
  ['web_fetch', (input) => ({ urls: [input.url, input.prompt].join(' ').match(/https?:\/\/\S+/gi) ?? [] })],
]);

/** Gives nothing for one of Charter's own MCP tools, which the gateway judges when it is called. */
export function toolUseOf(event: unknown): ToolUse | undefined {
  if (!isFields(event)) throw new Failure("The hook's input is not a JSON object.");
  const tool = text(event, 'tool_name');
  const server = isFields(event.mcp_context) ? event.mcp_context.server_name : tool.split('__')[1];
  if (server === 'charter' && (event.mcp_context || tool.startsWith('mcp__'))) return undefined;
  const input = isFields(event.tool_input) ? event.tool_input : { value: event.tool_input };
  const cwd = event.cwd === undefined ? process.cwd() : text(event, 'cwd');
  return { tool, cwd, input, ...(!event.mcp_context && TOOLS.get(tool)?.(input)) };
}
