import { metrics as api, trace } from '@opentelemetry/api';
import { expect, test } from '@jest/globals';
import { currentTraceparent, span, traceHeaders, traceIdOf, withTraceparent } from './index.ts';
import { startTelemetry } from './sdk.ts';

const TRACE = '4bf92f3577b34da6a3ce929d0e0e4736';
const PARENT = `00-${TRACE}-00f067aa0ba902b7-01`;

test("without an SDK, a caller's traceparent passes through spans and awaits", async () => {
  const later = async () => (await new Promise((resolve) => setImmediate(resolve)), traceHeaders());
  expect(await withTraceparent(PARENT, () => span('work', {}, later))).toEqual({ traceparent: PARENT });
  expect(traceHeaders()).toBeUndefined();
  expect(traceIdOf(PARENT)).toBe(TRACE);
});

test.each([
  undefined,
  '',
  `${PARENT}\r\nx: y`,
  `${PARENT}\n`,
  PARENT.replace(TRACE, '0'.repeat(32)),
  `ff${PARENT.slice(2)}`,
])('the traceparent %j is dropped, and inherits no other', (text) => {
  expect(withTraceparent(PARENT, () => withTraceparent(text, currentTraceparent))).toBeUndefined();
  expect(traceIdOf(text)).toBeUndefined();
});

test('the SDK does not start until an exporter or an endpoint is named', async () => {
  for (const name of Object.keys(process.env)) if (name.startsWith('OTEL_')) delete process.env[name];
  process.env.OTEL_SERVICE_NAME = 'named-but-not-exported';
  const before = api.getMeterProvider();
  await startTelemetry('charter');
  expect(api.getMeterProvider()).toBe(before);
  expect(trace.getTracer('test').startSpan('probe').isRecording()).toBe(false);
});
