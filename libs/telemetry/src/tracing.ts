import { AsyncLocalStorage } from 'node:async_hooks';
import {
  context,
  isSpanContextValid,
  ROOT_CONTEXT,
  SpanKind,
  SpanStatusCode,
  trace,
  type Attributes,
  type Span,
  type SpanContext,
  type Tracer,
} from '@opentelemetry/api';

const KINDS = {
  internal: SpanKind.INTERNAL,
  server: SpanKind.SERVER,
  client: SpanKind.CLIENT,
  producer: SpanKind.PRODUCER,
  consumer: SpanKind.CONSUMER,
} as const;

export interface SpanOptions {
  kind?: keyof typeof KINDS;
  /** Traceparents of earlier work that this span resumes. */
  links?: readonly (string | undefined)[];
}

const TRACEPARENT = /^00-(?!0{32})([\da-f]{32})-(?!0{16})([\da-f]{16})-([\da-f]{2})$/;

/** Holds the caller's traceparent while no SDK runs, so that events still record it. */
const passedOn = new AsyncLocalStorage<string | undefined>();
let tracer: Tracer | undefined;

export function recordSpans(): void {
  tracer = trace.getTracer('charter');
}

function parse(traceparent: string | undefined): SpanContext | undefined {
  const match = traceparent === undefined ? null : TRACEPARENT.exec(traceparent);
  if (!match) return undefined;
  return { traceId: match[1]!, spanId: match[2]!, traceFlags: parseInt(match[3]!, 16), isRemote: true };
}

export function traceIdOf(traceparent: string | undefined): string | undefined {
  return parse(traceparent)?.traceId;
}

export function currentTraceparent(): string | undefined {
  if (!tracer) return passedOn.getStore();
  const current = trace.getActiveSpan()?.spanContext();
  if (!current || !isSpanContextValid(current)) return undefined;
  return `00-${current.traceId}-${current.spanId}-0${current.traceFlags & 1}`;
}

/** The headers that carry the current trace to another system. */
export function traceHeaders(): Record<string, string> | undefined {
  const traceparent = currentTraceparent();
  return traceparent === undefined ? undefined : { traceparent };
}

/** Runs `fn` in that trace. With a missing or malformed traceparent it runs outside any trace. */
export function withTraceparent<T>(traceparent: string | undefined, fn: () => T): T {
  const parent = parse(traceparent);
  if (tracer) return context.with(parent ? trace.setSpanContext(ROOT_CONTEXT, parent) : ROOT_CONTEXT, fn);
  const valid = parent && traceparent;
  return valid === passedOn.getStore() ? fn() : passedOn.run(valid, fn);
}

/** An error's text can quote arguments or secrets, so a span gets only its code or class. */
function endFailed(current: Span, error: unknown): never {
  const { code, name } = Object(error) as { code?: unknown; name?: unknown };
  const type = [code, name].find((text) => typeof text === 'string' && /^[\w-]{1,40}$/.test(text));
  current.setAttribute('error.type', (type as string | undefined) ?? '_OTHER');
  current.setStatus({ code: SpanStatusCode.ERROR });
  current.end();
  throw error;
}

/** Runs `fn` in a span that lasts until its result settles. Never put arguments or results in attributes. */
export function span<T>(name: string, attributes: Attributes, fn: () => T, options?: SpanOptions): T {
  if (!tracer) return fn();
  const links = options?.links?.flatMap((link) => parse(link) ?? []).map((context) => ({ context }));
  const kind = KINDS[options?.kind ?? 'internal'];
  return tracer.startActiveSpan(name, { attributes, kind, links }, (current) => {
    try {
      const result = fn();
      if (result instanceof Promise)
        return result.then(
          (value: unknown) => (current.end(), value),
          (error: unknown) => endFailed(current, error),
        ) as T;
      current.end();
      return result;
    } catch (error) {
      return endFailed(current, error);
    }
  });
}

/** Adds attributes to the current span. */
export function annotate(attributes: Attributes): void {
  if (tracer) trace.getActiveSpan()?.setAttributes(attributes);
}
