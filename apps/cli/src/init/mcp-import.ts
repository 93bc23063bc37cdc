import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { resolve } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { integrationSchema, type IntegrationConfig } from '@charter/connectors/definitions';
import { quoted } from '../harness/configuration.ts';
import { holdsCredential, isSetting, namesCredential } from './credentials.ts';
import { savedServer, type SavedServer } from './mcp-file.ts';

type Mcp = Extract<IntegrationConfig, { kind: 'mcp' }>;

export interface Imported {
  integrations: Record<string, Mcp>;
  /** By name. One has no value where the file only refers to it. */
  secrets: Map<string, string | undefined>;
  /** The variables and headers that stayed in the charter, as `integration.NAME`. */
  settings: string[];
  skipped: { server: string; reason: string }[];
}

export interface Surroundings {
  /** Where the client would have started its servers. */
  project: string;
  env: NodeJS.ProcessEnv;
}

const RESERVED = ['memory', 'harness', 'compute', 'charter'];
const REFERENCE = /\$\{(?:env:)?([^}]+?)(?::-([^}]*))?\}/g;

class Skip extends Error {}

function slug(text: string): string {
  const words =
    text
      .normalize('NFKD')
      .replace(/\p{M}/gu, '')
      .toLowerCase()
      .match(/[a-z0-9]+/g) ?? [];
  return words.join('-').slice(0, 56).replace(/-$/, '');
}

function unused(wanted: string, taken: (name: string) => boolean): string {
  let name = wanted;
  for (let count = 2; taken(name); count++) name = `${wanted}-${count}`;
  return name;
}

function filled(table: SavedServer['env']): [string, string][] {
  return Object.entries(table ?? {}).flatMap(([name, value]) => (value === null ? [] : [[name, value]]));
}

/** Turns one saved server into an integration, and gathers the secrets that it takes out. */
class Conversion {
  readonly secrets = new Map<string, string | undefined>();
  readonly settings: string[] = [];
  readonly #name: string;
  readonly #around: Surroundings;
  readonly #earlier: Imported['secrets'];

  constructor(name: string, around: Surroundings, earlier: Imported['secrets']) {
    this.#name = name;
    this.#around = around;
    this.#earlier = earlier;
  }

  convert(server: SavedServer): Mcp {
    if (server.disabled || server.enabled === false) throw new Skip('It is switched off.');
    if (server.command) return this.#program(server.command, server);
    const url = server.url ?? server.serverUrl ?? server.httpUrl;
    if (url === undefined) throw new Skip('It has neither a "command" nor a "url".');
    if (server.type?.toLowerCase() === 'sse' || /\/sse\/?(\?|$)/.test(url))
      throw new Skip(
        'It uses the old SSE transport. Add its streamable HTTP address, which often ends in /mcp.',
      );
    return this.#remote(url, server);
  }

  /** Fills in `${NAME}`, as the client would. Nothing if one of them has no value here. */
  #expand(text: string): string | undefined {
    const { project, env } = this.#around;
    const known: NodeJS.ProcessEnv = { ...env, workspaceFolder: project, userHome: homedir() };
    let whole = true;
    const expanded = text.replace(REFERENCE, (_, name: string, fallback?: string) => {
      const value = known[name] || fallback;
      whole &&= value !== undefined;
      return value ?? '';
    });
    return whole ? expanded : undefined;
  }

  /** The text with its references filled in, unless it would then hold a credential. */
  #open(text: string): string | undefined {
    const refersToOne = [...text.matchAll(REFERENCE)].some(([, name]) => namesCredential(name!));
    const value = this.#expand(text);
    return refersToOne || value === undefined || holdsCredential(value) ? undefined : value;
  }

  #secret(label: string, value: string | undefined): string {
    const own = slug(label);
    const wanted = own.startsWith(`${this.#name}-`) ? own : slug(`${this.#name}-${own}`);
    const name = unused(wanted, (each) => this.secrets.has(each) || this.#earlier.has(each));
    this.secrets.set(name, value);
    return name;
  }

  #setting(name: string, text: string): string | undefined {
    const value = this.#open(text);
    if (value === undefined || !isSetting(name, value)) return undefined;
    this.settings.push(`${this.#name}.${name}`);
    return value;
  }

  #program(command: string, { args, env: given, cwd, envFile }: SavedServer): Mcp {
    if (envFile)
      throw new Skip('It reads an "envFile". Put those variables under "env", and import it again.');
    const { project } = this.#around;
    const words = args?.length || existsSync(command) ? [command, ...(args ?? [])] : command.split(/\s+/);
    if (words.some((word, at) => /(^|\/)charter(\.js)?$/.test(word) && words[at + 1] === 'mcp'))
      throw new Skip('It is Charter itself.');
    const env: NonNullable<Mcp['env']> = {};
    for (const [name, text] of filled(given))
      env[name] = this.#setting(name, text) ?? { secret: this.#secret(name, this.#expand(text)) };

    const folder = cwd === undefined ? project : resolve(project, this.#expand(cwd) ?? cwd);
    const parts = words.map((word, at) => {
      const flag = /^--?[\w-]+$/.test(words[at - 1] ?? '') && !word.startsWith('-') ? words[at - 1]! : '';
      const open = this.#open(word);
      if (open === undefined || (namesCredential(flag) && !isSetting(flag, open))) {
        env[`MCP_ARGUMENT_${at}`] = { secret: this.#secret(flag || `argument-${at}`, this.#expand(word)) };
        return { variable: `MCP_ARGUMENT_${at}` };
      }
      // The gateway may run in any folder, so a path within the project is written out in full.
      const isPath = at === 0 ? open.includes('/') : /[./]/.test(open);
      if (/^~(\/|$)/.test(open)) return homedir() + open.slice(1);
      return isPath && existsSync(resolve(folder, open)) ? resolve(folder, open) : open;
    });
    const texts = parts.filter((part) => typeof part === 'string');
    // A secret reaches a program only through its environment, so a shell passes it on as the argument.
    const line = parts
      .map((part) => (typeof part === 'string' ? quoted(part) : `"$${part.variable}"`))
      .join(' ');
    const shell = ['sh', '-c', `${cwd === undefined ? '' : `cd ${quoted(folder)} && `}exec ${line}`];
    const direct = texts.length === parts.length && cwd === undefined;
    return { kind: 'mcp', command: direct ? texts : shell, ...(Object.keys(env).length > 0 && { env }) };
  }

  #remote(address: string, server: SavedServer): Mcp {
    const url = URL.parse(this.#expand(address) ?? '');
    if (!url) throw new Skip('Its "url" is not an address, or names a variable that is not set here.');
    const found: Pick<Mcp, 'secret' | 'auth'>[] = [];
    const headers: Record<string, string> = {};
    const bearer = server.bearer_token_env_var;
    if (bearer) found.push({ secret: this.#secret('token', this.#around.env[bearer]) });
    for (const [name, text] of filled(server.headers ?? server.http_headers)) {
      const setting = this.#setting(name, text);
      if (setting === undefined) found.push(this.#header(name, text));
      else headers[name] = setting;
    }
    for (const [name, value] of url.searchParams) {
      if (isSetting(name, value)) throw new Skip('Its "url" has a query, which a charter cannot hold.');
      found.push({ secret: this.#secret(name, value), auth: { type: 'query', name } });
    }
    if (url.username) {
      const login = decodeURIComponent(`${url.username}:${url.password}`);
      found.push({ secret: this.#secret('login', login), auth: { type: 'basic' } });
    }
    const hidden = holdsCredential(url.pathname) || (found.length === 0 && this.#open(address) === undefined);
    if (hidden)
      found.push({ secret: this.#secret('address', url.origin + url.pathname), auth: { type: 'webhook' } });
    if (found.length > 1) throw new Skip('It sends several credentials, and an integration sends one.');
    const extra = Object.keys(headers).length > 0 && { headers };
    return { kind: 'mcp', url: url.origin + (hidden ? '' : url.pathname), ...found[0], ...extra };
  }

  #header(name: string, text: string): Pick<Mcp, 'secret' | 'auth'> {
    const [prefix = ''] = /^(bearer|basic|token) +/i.exec(text) ?? [];
    const isBearer = /^authorization$/i.test(name) && /^bearer/i.test(prefix);
    const secret = this.#secret(isBearer ? 'token' : name, this.#expand(text.slice(prefix.length)));
    return isBearer ? { secret } : { secret, auth: { type: 'header', name, ...(prefix && { prefix }) } };
  }
}

/** A server that cannot be carried over is left out whole, with the reason. */
export function importServers(saved: [string, unknown][], around: Surroundings): Imported {
  const imported: Imported = { integrations: {}, secrets: new Map(), settings: [], skipped: [] };
  for (const [at, [server, written]] of saved.entries()) {
    if (saved.slice(0, at).some((earlier) => isDeepStrictEqual(earlier, [server, written]))) continue;
    const plain = slug(server).slice(0, 24).replace(/-$/, '');
    const wanted = RESERVED.includes(plain) || !/^[a-z]/.test(plain) ? slug(`mcp-${plain}`) : plain;
    const name = unused(wanted, (each) => Object.hasOwn(imported.integrations, each));
    const conversion = new Conversion(name, around, imported.secrets);
    try {
      const read = savedServer.safeParse(written);
      if (!read.success)
        throw new Skip(`Its ${read.error.issues[0]!.path.join('.') || 'entry'} has the wrong form.`);
      const config = conversion.convert(read.data);
      const [issue] = integrationSchema.safeParse(config).error?.issues ?? [];
      if (issue) throw new Skip(`Its ${issue.path.join('.')} cannot be used: ${issue.message}.`);
      imported.integrations[name] = config;
      imported.settings.push(...conversion.settings);
      for (const [secret, value] of conversion.secrets) imported.secrets.set(secret, value);
    } catch (error) {
      if (!(error instanceof Skip)) throw error;
      imported.skipped.push({ server, reason: error.message });
    }
  }
  return imported;
}
