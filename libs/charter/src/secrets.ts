import { secretsOf } from '@charter/connectors/definitions';
import type { Charter } from './charter.ts';
import { notifySecrets } from './schema/notify.ts';

/** Every secret that an integration, a source, a notification or a model needs. */
export function secretsNamedIn({ workspaces, models }: Charter): string[] {
  const inWorkspaces = Object.values(workspaces).flatMap(({ integrations, sources, notify }) => [
    ...Object.values(integrations).flatMap(({ config }) => secretsOf(config)),
    ...Object.values(sources).flatMap((source) => ('secret' in source ? source.secret : [])),
    ...notifySecrets(notify),
  ]);
  return [...inWorkspaces, ...Object.values(models).flatMap(({ secret }) => secret ?? [])];
}
