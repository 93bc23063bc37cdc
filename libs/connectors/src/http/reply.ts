import { isUtf8 } from 'node:buffer';
import type { Outcome } from '../connector.ts';
import { valueAt } from '../definitions/template.ts';
import { headerOf, type NoReply, type Reply } from './exchange.ts';

export function charsetOf(text: string | undefined): string | undefined {
  return /charset=["']?([\w-]+)/i.exec(text ?? '')?.[1];
}

/** A 64-bit id would be rounded as a number, so it stays text. */
function exactly(_: string, value: unknown, context?: { source?: string }): unknown {
  const rounded = typeof value === 'number' && !Number.isSafeInteger(value);
  return rounded && /^-?\d+$/.test(context?.source ?? '') ? context?.source : value;
}

/** JSON as a value, other text as a string, and anything else as base64. */
export function bodyOf(reply: Reply): unknown {
  if (reply.bytes.length === 0) return null;
  const contentType = headerOf(reply, 'content-type');
  const charset = charsetOf(contentType);
  if (!charset && !isUtf8(reply.bytes)) return { contentType, base64: reply.bytes.toString('base64') };
  let text = reply.bytes.toString();
  try {
    text = new TextDecoder(charset).decode(reply.bytes);
    if (!contentType?.includes('json') && !/^\s*[[{]/.test(text)) return text;
    return JSON.parse(text, /[:,[]\s*-?\d{16}/.test(text) ? exactly : undefined);
  } catch {
    return text;
  }
}

/** How many milliseconds the service asks us to wait, if this reply is a rate limit. */
export function waitOf(reply: Reply, now: number): number | undefined {
  if (reply.status !== 429 && reply.status !== 403) return undefined;
  const after = headerOf(reply, 'retry-after');
  const reset = headerOf(reply, 'x-ratelimit-remaining') === '0' && headerOf(reply, 'x-ratelimit-reset');
  const until = after
    ? /^\d+$/.test(after)
      ? now + Number(after) * 1000
      : Date.parse(after)
    : Number(reset) * 1000;
  return until > 0 ? Math.max(0, until - now) : undefined;
}

export function tryAgainIn(milliseconds: number): string {
  return `Its rate limit is reached; try again in ${Math.ceil(milliseconds / 1000)} seconds.`;
}

/** The service's own words, whole or not at all: a credential cut in two would escape redaction. */
function messageOf(body: unknown): string {
  const message = ['message', 'error.message', 'error', 'detail']
    .map((path) => valueAt(body, path))
    .find((found) => typeof found === 'string');
  return message && message.length <= 300 ? `: ${message.replace(/\.$/, '')}` : '';
}

/** After a 302 or 303 the work is often done. After most 5xx nobody can tell. */
export function leavesDoubt(status: number): boolean {
  return status === 302 || status === 303 || (status >= 500 && status !== 501 && status !== 505);
}

export function outcomeOf(service: string, reply: Reply | NoReply, effect: boolean): Outcome {
  if ('fault' in reply) {
    return reply.sent
      ? { outcome: effect ? 'unknown' : 'failed', reason: `${service} gave no answer: ${reply.fault}.` }
      : { outcome: 'failed', reason: `Nothing was sent to ${service}: ${reply.fault}.` };
  }
  const { status, incomplete } = reply;
  const result = bodyOf(reply);
  if (status < 300) {
    if (!incomplete) return { outcome: 'done', result };
    const reason = `${service} answered ${status}, but ${incomplete}.`;
    return effect ? { outcome: 'done', result: { withheld: reason } } : { outcome: 'failed', reason };
  }
  const wait = waitOf(reply, Date.now());
  const advice = status < 400 ? ' The redirect was not followed.' : wait ? ` ${tryAgainIn(wait)}` : '';
  return {
    outcome: effect && leavesDoubt(status) ? 'unknown' : 'failed',
    reason: `${service} answered ${status}${messageOf(result)}.${advice}`,
    ...(result !== null && { result }),
  };
}
