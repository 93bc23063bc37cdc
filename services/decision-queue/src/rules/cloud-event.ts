import type { Event } from '@charter/contracts';

export const FEED_SUBJECTS = 'charter.events.>';

export function subjectOf({ workspace, type }: Event): string {
  return `charter.events.${workspace.replaceAll('.', '%2E')}.${type}`;
}

/** CloudEvents 1.0 in its JSON form. An `Event` holds facts only, so no content can reach it. */
export function cloudEventOf(event: Event): Record<string, unknown> {
  const { id, stream, revision, workspace, principal, actor, causes, facts } = event;
  return {
    specversion: '1.0',
    id,
    source: `/charter/${workspace}`,
    type: `charter.${event.type}.v${event.v}`,
    subject: stream,
    time: new Date(event.at).toISOString(),
    datacontenttype: 'application/json',
    traceparent: event.trace,
    data: { stream, revision, principal, actor, causes, facts },
  };
}
