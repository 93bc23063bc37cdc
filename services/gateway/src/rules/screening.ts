import type { Need, RequestOf, verbs, Call } from '@charter/contracts';
import { commandPermission, HARNESS } from '@charter/permissions';

type Screening = RequestOf<typeof verbs.screen>['input'];

function permissionFor({ verb, target }: Need): string {
  if (verb === 'run') return commandPermission(target);
  const segments = target.map((segment) =>
    segment
      .toWellFormed()
      .normalize('NFC')
      .replace(/[\p{Cc}/]/gu, encodeURIComponent),
  );
  return `${HARNESS}:${verb}:${verb === 'read' || verb === 'write' ? '/' : ''}${segments.join('/')}`;
}

/** A harness's tool call as policy judges it. The arguments repeat its needs, so that an approval covers those too. */
export function describeScreening({
  tool,
  input,
  cwd,
  needs,
  mentions,
  searches,
  opaque,
  barred,
}: Screening): {
  call: Omit<Call, 'id' | 'session'>;
  args: Record<string, unknown>;
} {
  const permissions = [...new Set(needs.map(permissionFor))];
  const [permission = '', ...also] = permissions;
  return {
    call: {
      action: `${HARNESS}:${tool.replace(/[^\w.-]/g, '_')}`,
      permission,
      effect: !!opaque || needs.some(({ verb }) => verb !== 'read' && verb !== 'fetch'),
      price: 0,
      definition: HARNESS,
      runner: 'harness',
      harness: {
        also,
        mentions: [...new Set(mentions.map(permissionFor))],
        searches: searches.length > 0 ? searches.map(permissionFor) : undefined,
        opaque: opaque || undefined,
        barred: barred || undefined,
      },
    },
    // A key without a value would be seen by conditions here, and yet be missing from the log.
    args: { input, ...(cwd !== undefined && { cwd }), permissions, ...(opaque && { opaque }) },
  };
}
