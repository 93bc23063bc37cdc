import { unescape } from 'node:querystring';
import { domainToASCII } from 'node:url';
import { Problem } from '@charter/contracts';
import type { ActionDefinition } from './connector.ts';
import { type Files, hasEffect, permissionOf, specsOf } from './definitions/actions.ts';
import type { IntegrationConfig } from './definitions/schema.ts';
import { patternOf } from './definitions/template.ts';

export { isReadingVerb, filesOf } from './definitions/actions.ts';
export { compileSchema } from './definitions/json-schema.ts';
export { asFact } from './observation.ts';
export { integrationSchema, type IntegrationConfig } from './definitions/schema.ts';
export {
  fillJson,
  fillPath,
  fillPermission,
  fillText,
  patternOf,
  templateNames,
  valueAt,
} from './definitions/template.ts';

/** In every workspace, unless the charter defines the same name. */
export const BUILT_IN: Record<string, IntegrationConfig> = { compute: { kind: 'compute' } };

export function secretsOf(config: IntegrationConfig): string[] {
  const env = config.kind === 'mcp' ? Object.values(config.env ?? {}) : [];
  const names = env.flatMap((value) => (typeof value === 'string' ? [] : [value.secret]));
  return [...new Set('secret' in config && config.secret ? [config.secret, ...names] : names)];
}

/** What is known of an action without reaching the other system. */
export type ActionOutline = Pick<ActionDefinition, 'pattern' | 'effect' | 'price'>;

/** By the action's own name. An MCP server may turn out to have more. */
export function outlinesOf(
  name: string,
  config: IntegrationConfig,
  files: Files,
): Record<string, ActionOutline> {
  const outlines = Object.entries(specsOf(config, files).actions).map(
    ([action, spec]): [string, ActionOutline] => [
      action,
      {
        pattern: patternOf(permissionOf(name, action, spec)),
        effect: hasEffect(spec),
        price: spec.price ?? 0,
      },
    ],
  );
  return Object.fromEntries(outlines);
}

/** Patterns that cover all that the integration's actions can ask for. Throws a `Problem` for a bad definition. */
export function permissionPatterns(name: string, config: IntegrationConfig, files: Files): string[] {
  const patterns = Object.values(outlinesOf(name, config, files)).map(({ pattern }) => pattern);
  return [...new Set(config.kind === 'mcp' ? [...patterns, `${name}:call:*`] : patterns)];
}

function lowerSegments(resource: string, count: number): string {
  const segments = resource.replace(/^\//, '').split('/');
  return segments.map((segment, at) => (at < count ? segment.toLowerCase() : segment)).join('/');
}

function normaliseAddress(resource: string): string {
  const [host = '', ...path] = resource.split('/');
  if (/:\d*$/.test(host))
    throw new Problem('invalid', 'Write a web address as host/path, without "https://" or a port.');
  const plainHost = host.includes('*') ? host : domainToASCII(host).replace(/\.$/, '') || host;
  return [plainHost, ...path.map((segment) => (/%2[AF5]/i.test(segment) ? segment : unescape(segment)))].join(
    '/',
  );
}

function normaliseResource(config: IntegrationConfig, resource: string): string {
  switch (config.kind) {
    case 'github':
      return lowerSegments(resource, 2);
    case 'web':
      return normaliseAddress(resource);
    case 'email':
      return lowerSegments(resource, 1);
    case 'slack':
      if (/^[CGD](?=.*\d)[A-Z0-9]{8,}$/.test(resource))
        throw new Problem('invalid', `Name the Slack channel as #name, not by its id ${resource}.`);
      return resource.toLowerCase().replace(/^(?![#*{])/, '#');
    default:
      return resource;
  }
}

/** Spells a pattern or a permission as the integration spells the permissions that it asks for. */
export function normalisePattern(config: IntegrationConfig, pattern: string): string {
  const [, head, resource] = /^([^:]*:[^:]*:)(.+)$/s.exec(pattern) ?? [];
  return resource ? head + normaliseResource(config, resource.normalize('NFC')) : pattern;
}
