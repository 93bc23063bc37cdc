import { hash } from 'node:crypto';
import { Problem, rootOf } from '@charter/contracts';
import { parsePermission } from '@charter/permissions';

/** Spelt as its permission is, so that what is checked is what is stored. */
export function scopeOf(text: string): string {
  const segments = parsePermission(`memory:write:${text.trim().normalize('NFC')}/`).slice(2);
  if (segments.some((segment) => segment === '' || segment.includes('*')))
    throw new Problem(
      'invalid',
      `${JSON.stringify(text)} is not a scope. Write a path such as project/acme/api.`,
    );
  return segments.join('/');
}

/** The scope that a search keeps within, if any. It may be written as a pattern is, with a final `*`. */
export function filterOf(text: string | undefined): string | undefined {
  return text === undefined || text === '*' ? undefined : scopeOf(text.replace(/\/\*$/, ''));
}

export function isWithin(scope: string, filter: string | undefined): boolean {
  return filter === undefined || scope === filter || scope.startsWith(`${filter}/`);
}

/** What the ids of a scope's memories begin with, so that an id finds its stream unaided. */
export function prefixOf(workspace: string, scope: string, agent?: string): string {
  return `mem_${hash('sha256', JSON.stringify([workspace, scope, agent])).slice(0, 20)}`;
}

export function streamOf(id: string): string {
  return `memory-${rootOf(id)}`;
}
