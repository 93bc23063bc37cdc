import { hash } from 'node:crypto';
import { valueAt } from '@charter/connectors/definitions';
import { LIMITS, Problem } from '@charter/contracts';
import { isDeeperThan } from './json.ts';
import type { Arrival, Hook } from './proofs-of-origin.ts';

/** One event, in the terms that all sources share. */
export interface Delivery {
  /** The source's id for it, which is the same on every retry. */
  id: string;
  /** Without the source's name. */
  type: string;
  subject?: string;
  occurredAt?: number;
  data: unknown;
  attributes?: Record<string, unknown>;
  /** The version of its schema, where the sender says. */
  version?: string;
  echo?: string;
}

const MARK = /<!-- charter:(act_[\da-z_]{1,60}) -->$/;
/** Where Charter's own writing is, in the GitHub events that report it. */
const WRITTEN: Record<string, string> = {
  'issue_comment.created': 'comment.body',
  'pull_request_review.submitted': 'review.body',
  'issues.opened': 'issue.body',
};

const decoder = new TextDecoder();

function parse(text: string): unknown {
  let value: unknown;
  try {
    value = JSON.parse(text);
  } catch {
    throw new Problem('invalid', 'The body is not valid JSON.');
  }
  if (isDeeperThan(value, LIMITS.nesting))
    throw new Problem('invalid', `The body is nested more than ${LIMITS.nesting} levels deep.`);
  return value;
}

function objectOf(value: unknown): Record<string, unknown> {
  if (typeof value === 'object' && value !== null && !Array.isArray(value))
    return value as Record<string, unknown>;
  throw new Problem('invalid', 'An event must be a JSON object.');
}

function textAt(value: unknown, path: string): string | undefined {
  const found = valueAt(value, path);
  return (typeof found === 'string' && found !== '') || typeof found === 'number' ? String(found) : undefined;
}

function timeAt(value: unknown, path: string): number | undefined {
  return Date.parse(textAt(value, path) ?? '') || undefined;
}

function required(value: unknown, path: string): string {
  const found = textAt(value, path);
  if (found === undefined) throw new Problem('invalid', `The delivery has no "${path}".`);
  return found;
}

function mediaTypeOf({ headers }: Arrival): string {
  return (headers['content-type'] ?? '').split(';', 1)[0]!.trim().toLowerCase();
}

function githubSubject(data: unknown): string | undefined {
  const repository = textAt(data, 'repository.full_name');
  if (!repository) return undefined;
  const issue = textAt(data, 'issue.number');
  const pull =
    textAt(data, 'pull_request.number') ?? (valueAt(data, 'issue.pull_request') ? issue : undefined);
  if (pull) return `github.pr:${repository}/pulls/${pull}`;
  return issue ? `github.issue:${repository}/issues/${issue}` : `github.repo:${repository}`;
}

function fromGitHub(arrival: Arrival, self: readonly string[] = []): Delivery {
  const text = decoder.decode(arrival.body);
  const isForm = mediaTypeOf(arrival) === 'application/x-www-form-urlencoded';
  const payload = isForm ? new URLSearchParams(text).get('payload') : text;
  if (payload === null) throw new Problem('invalid', 'The form has no "payload" field.');
  const data = objectOf(parse(payload));
  // In a repository_dispatch, the action is whatever its sender typed.
  const action = textAt(data, 'action')?.replace(/[^\w.-]/g, '_');
  const type = [required(arrival.headers, 'x-github-event'), action].filter(Boolean).join('.');
  const sender = textAt(data, 'sender.login')?.toLowerCase();
  const written = Object.hasOwn(WRITTEN, type) ? textAt(data, WRITTEN[type]!) : undefined;
  return {
    id: required(arrival.headers, 'x-github-delivery'),
    type,
    subject: githubSubject(data),
    occurredAt: timeAt(data, 'pull_request.updated_at') ?? timeAt(data, 'issue.updated_at'),
    data,
    echo: self.some((login) => login.toLowerCase() === sender)
      ? 'self'
      : MARK.exec(written?.trimEnd() ?? '')?.[1],
  };
}

function fromSlack(arrival: Arrival): Delivery[] | { challenge: string } {
  // `token` is Slack's older shared secret.
  const { token, ...data } = objectOf(parse(decoder.decode(arrival.body)));
  if (data.type === 'url_verification') return { challenge: required(data, 'challenge') };
  const channel = textAt(data, 'event.channel') ?? textAt(data, 'event.item.channel');
  const same = (ours: string, ...theirs: string[]): boolean =>
    !!textAt(data, ours) && theirs.some((path) => textAt(data, path) === textAt(data, ours));
  const byOurBot =
    valueAt(data, 'authorizations.0.is_bot') === true &&
    same('authorizations.0.user_id', 'event.user', 'event.message.user');
  return [
    {
      id: textAt(data, 'event_id') ?? hash('sha256', arrival.body),
      type: textAt(data, 'event.type') ?? required(data, 'type'),
      subject: channel && `slack.channel:${channel}`,
      occurredAt: Number.isSafeInteger(data.event_time) ? Number(data.event_time) * 1000 : undefined,
      data,
      echo: byOurBot || same('api_app_id', 'event.app_id', 'event.message.app_id') ? 'self' : undefined,
    },
  ];
}

function fromCloudEvent({ data, ...attributes }: Record<string, unknown>, name: string): Delivery {
  if (required(attributes, 'specversion') !== '1.0')
    throw new Problem('invalid', 'Only CloudEvents with "specversion" 1.0 are understood.');
  const subject = textAt(attributes, 'subject');
  return {
    // An id need only be unique within its producer.
    id: JSON.stringify([required(attributes, 'source'), required(attributes, 'id')]),
    type: required(attributes, 'type'),
    subject: subject && `${name}:${subject}`,
    occurredAt: timeAt(attributes, 'time'),
    data: data ?? {},
    attributes,
    version: textAt(attributes, 'dataversion'),
  };
}

function unescaped(header: string): string {
  try {
    return decodeURIComponent(header);
  } catch {
    throw new Problem('invalid', 'A ce- header must be percent-encoded. Write "%" as %25.');
  }
}

function cloudEventsIn(arrival: Arrival): unknown[] {
  const { headers, body } = arrival;
  const media = mediaTypeOf(arrival);
  if (!headers['ce-specversion'] || media.startsWith('application/cloudevents')) {
    const events = [parse(decoder.decode(body))].flat();
    if (events.length <= LIMITS.signalsInBatch) return events;
    throw new Problem('too-large', `A batch may hold at most ${LIMITS.signalsInBatch} events.`);
  }
  const attributes = Object.entries(headers)
    .filter(([name]) => name.startsWith('ce-'))
    .map(([name, value = '']) => [name.slice('ce-'.length), unescaped(value)]);
  const event = Object.fromEntries(attributes) as Record<string, unknown>;
  if (body.length === 0) return [event];
  if (media === '' || /[/+]json$/.test(media)) return [{ ...event, data: parse(decoder.decode(body)) }];
  if (media.startsWith('text/')) return [{ ...event, data: decoder.decode(body) }];
  return [{ ...event, data_base64: Buffer.from(body).toString('base64') }];
}

/** The events in a delivery whose origin has been checked, or the answer to Slack's test of the address. */
export function deliveriesIn(
  name: string,
  source: Hook,
  arrival: Arrival,
): Delivery[] | { challenge: string } {
  switch (source.kind) {
    case 'github':
      return [fromGitHub(arrival, source.self)];
    case 'slack':
      return fromSlack(arrival);
    case 'cloudevents':
      return cloudEventsIn(arrival).map((event) => fromCloudEvent(objectOf(event), name));
  }
}
