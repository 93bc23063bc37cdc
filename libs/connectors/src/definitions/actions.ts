import { posix } from 'node:path';
import { Problem } from '@charter/contracts';
import { closest } from 'fastest-levenshtein';
import { BUILT_IN_ACTIONS } from './built-in.ts';
import { importOpenApi } from './openapi.ts';
import type { ActionSpec, ActionSpecs, IntegrationConfig } from './schema.ts';
import { templateNames } from './template.ts';

export type Files = Readonly<Record<string, string>>;

export function filesOf(config: IntegrationConfig): string[] {
  return config.kind === 'openapi' ? [posix.normalize(config.document)] : [];
}

export function permissionOf(integration: string, action: string, spec: ActionSpec): string {
  return `${integration}:${spec.permission ?? `call:${action}`}`;
}

export function isReadingVerb(verb: string): boolean {
  return /^(read|list|get|search)$/.test(verb);
}

/** What the charter says comes first, then the HTTP method, then the permission's verb. */
export function hasEffect(spec: ActionSpec): boolean {
  if (spec.effect !== undefined) return spec.effect;
  if (spec.request) return !/^(GET|HEAD) /.test(spec.request);
  return !isReadingVerb(spec.permission?.split(':')[0] ?? '');
}

export function suggestion(name: string, known: string[]): string {
  return known.length > 0 ? ` Did you mean "${closest(name.slice(0, 200), known)}"?` : '';
}

function adjusted(actions: ActionSpecs, changes: ActionSpecs = {}): ActionSpecs {
  const result = { ...actions };
  for (const [name, change] of Object.entries(changes)) {
    if (!Object.hasOwn(actions, name))
      throw new Problem('invalid', `There is no action "${name}".${suggestion(name, Object.keys(actions))}`);
    result[name] = { ...actions[name], ...change };
  }
  return result;
}

function declared(config: IntegrationConfig, files: Files): { url?: string; actions: ActionSpecs } {
  if (config.kind === 'http') return config;
  if (config.kind === 'mcp') {
    if (!config.command === !config.url)
      throw new Problem('invalid', 'Give either `command` (stdio) or `url` (HTTP) for an MCP server.');
    const stray = (config.command ? ['auth', 'headers'] : ['env']).find((key) => key in config);
    if (stray) throw new Problem('invalid', `\`${stray}\` does not apply to this MCP transport.`);
    return { actions: config.actions ?? {} };
  }
  if (config.kind !== 'openapi') return { actions: adjusted(BUILT_IN_ACTIONS[config.kind], config.actions) };

  const file = filesOf(config)[0]!;
  const source = files[file];
  if (source === undefined) throw new Problem('invalid', `${file} is not in the charter folder.`);
  const document = importOpenApi(file, source);
  const url = config.url ?? document.url;
  if (!url) throw new Problem('invalid', `${file} names no absolute server address, so give \`url\`.`);
  return { url, actions: adjusted(document.actions, config.actions) };
}

function faultOf(spec: ActionSpec, actions: ActionSpecs): string | undefined {
  if (spec.precondition) {
    const { action } = spec.precondition;
    const read = Object.hasOwn(actions, action) ? actions[action] : undefined;
    if (!read) return `its precondition names "${action}", which is not among this integration's \`actions\``;
    if (read.price) return `its precondition "${action}" has a price, which no budget would be charged`;
    if (hasEffect(read))
      return `its precondition "${action}" must only read; if it does, give it \`effect: false\``;
  }
  if (/\/\/|[^:]\/$|[:/]\.\.?(\/|$)/.test(spec.permission ?? ''))
    return 'its permission has an empty, "." or ".." segment';
  if (spec.request && spec.body !== undefined) {
    if (/^(GET|HEAD) /.test(spec.request) && spec.body !== '{body}')
      return 'a GET or HEAD request has no `body`';
    const sent = spec.request + JSON.stringify(spec.body);
    const unsent = templateNames(spec.permission ?? '')
      .map((name) => name.split('.')[0]!)
      .find((name) => !spec.query?.includes(name) && !sent.replaceAll('{+', '{').includes(`{${name}`));
    if (unsent) return `its permission uses "${unsent}", which the request does not send`;
  }
  return undefined;
}

/** An integration's actions as definitions, checked. For an MCP server these are only the ones the charter maps. */
export function specsOf(config: IntegrationConfig, files: Files): { url?: string; actions: ActionSpecs } {
  if ('auth' in config && config.auth && !config.secret)
    throw new Problem('invalid', '`auth` says how a secret is sent, so name one with `secret`.');
  const { url, actions } = declared(config, files);
  for (const [name, spec] of Object.entries(actions)) {
    const fault = faultOf(spec, actions);
    if (fault) throw new Problem('invalid', `The action "${name}" cannot work: ${fault}.`);
  }
  return { url, actions };
}
