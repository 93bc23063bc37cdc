import { readFileSync } from 'node:fs';
import { beforeAll, expect, test } from '@jest/globals';
import { eventually, startSystem, startUpstream, writeFiles } from '../support/system.ts';
import { CRM_SECRET, crmCharter, env } from './crm.ts';

const [TRACE, REFUND_TRACE, CALLER_SPAN] = ['a'.repeat(32), 'b'.repeat(32), 'c'.repeat(16)];
const within = (trace) => ({ traceparent: `00-${trace}-${CALLER_SPAN}-01` });
const ARGUMENTS = { order: 'order-52c1', text: 'words-9d7e' };
const attributesOf = ({ attributes = [] }) =>
  Object.fromEntries(attributes.map(({ key, value }) => [key, Object.values(value)[0]]));

let receiver, upstream, system, clerk, action, why, spans, metrics;

beforeAll(async () => {
  receiver = await startUpstream(() => ({ body: {} }));
  upstream = await startUpstream(({ body, headers }) => ({
    body: { echo: body, token: headers.authorization },
  }));
  const otel = { OTEL_EXPORTER_OTLP_ENDPOINT: receiver.url, OTEL_EXPORTER_OTLP_PROTOCOL: 'http/json' };
  const often = { OTEL_METRIC_EXPORT_INTERVAL: '500', OTEL_METRIC_EXPORT_TIMEOUT: '500' };
  system = await startSystem({
    topology: 'cluster',
    charter: crmCharter(upstream.url),
    env: { ...env, ...otel, ...often },
  });
  const owner = system.as(system.owner);
  clerk = await system.spawn('clerk');
  action = (await clerk.post('/v1/actions', { action: 'crm:note', args: ARGUMENTS }, within(TRACE))).body;
  why = (await owner.get(`/v1/why/${action.id}`, within(TRACE))).body;
  const refund = (
    await clerk.post('/v1/actions', { action: 'crm:refund', args: ARGUMENTS }, within(REFUND_TRACE))
  ).body;
  await owner.post(`/v1/queue/${refund.approval}/approve`);
  await clerk.get(`/v1/actions/${refund.id}?wait=30`);
  await clerk.get(`/v1/actions/${ARGUMENTS.order}`);

  const received = (path, key) =>
    receiver.calls.filter(({ url }) => url === path).flatMap(({ body }) => body[key]);
  const allMetrics = () =>
    received('/v1/metrics', 'resourceMetrics')
      .flatMap((each) => each.scopeMetrics)
      .flatMap((each) => each.metrics);
  writeFiles(system.dir, `${crmCharter(upstream.url)}# edited\n`);
  await eventually(() =>
    allMetrics().some(({ name, gauge }) => name === 'charter.drift' && gauge.dataPoints[0].asDouble === 1),
  );
  for (const service of ['gateway', 'decision-queue', 'policy']) await system.stopService(service);
  metrics = allMetrics();
  spans = received('/v1/traces', 'resourceSpans').flatMap(({ resource, scopeSpans }) =>
    scopeSpans
      .flatMap((each) => each.spans)
      .map((span) => ({ ...span, service: attributesOf(resource)['service.name'] })),
  );
});

test("one trace runs from the caller's span through three processes, the log and the upstream call", () => {
  const trace = spans.filter(({ traceId }) => traceId === TRACE);
  const ids = new Set([CALLER_SPAN, ...trace.map(({ spanId }) => spanId)]);
  expect(trace.filter(({ parentSpanId }) => !ids.has(parentSpanId))).toEqual([]);
  expect(new Set(trace.map(({ service }) => service))).toEqual(
    new Set(['charter-gateway', 'charter-policy', 'charter-decision-queue']),
  );
  expect(trace.map(({ name }) => name)).toContain('log append');
  const [, traceId, parent] = upstream.calls[0].headers.traceparent.split('-');
  expect([traceId, ids.has(parent)]).toEqual([TRACE, true]);
  expect(JSON.stringify(why)).toContain(TRACE);
});

test('spans name the action, the decision, the rule and the charter version', () => {
  expect(
    Object.assign({}, ...spans.filter(({ traceId }) => traceId === TRACE).map(attributesOf)),
  ).toMatchObject({
    'charter.action.id': action.id,
    'charter.decision': 'auto',
    'charter.rule': expect.any(String),
    'charter.version': 1,
    'gen_ai.operation.name': 'execute_tool',
    'gen_ai.tool.name': 'crm:note',
  });
});

test('work resumed after an approval links to the trace that asked for it', () => {
  expect(spans.flatMap(({ links = [] }) => links).map(({ traceId }) => traceId)).toContain(REFUND_TRACE);
});

test('no argument, secret or token is exported or logged', () => {
  const everything = JSON.stringify(receiver.calls) + system.logs();
  const hidden = [
    ...Object.values(ARGUMENTS),
    CRM_SECRET,
    system.owner,
    clerk.token,
    new URL(system.logUrl).password,
  ];
  expect(hidden.filter((text) => everything.includes(text))).toEqual([]);
});

test('the dashboard and the alerts use exactly the metrics that are exported', () => {
  const inPrometheus = ({ name, unit, sum }) =>
    name.replaceAll('.', '_') + (unit === 's' ? '_seconds' : '') + (sum ? '_total' : '');
  const files = ['dashboard.json', 'alerts.yaml'].map((file) =>
    readFileSync(`infra/observability/${file}`, 'utf8'),
  );
  const used = files
    .join()
    .match(/charter_\w+/g)
    .map((name) => name.replace(/_(bucket|count)$/, ''));
  expect(new Set(used)).toEqual(new Set(metrics.map(inPrometheus)));
});

test("with no exporter, the caller's trace still reaches the record and the upstream", async () => {
  const quiet = await startSystem({ topology: 'embedded', charter: crmCharter(upstream.url), env });
  const session = await quiet.spawn('clerk');
  const { body } = await session.post('/v1/actions', { action: 'crm:note', args: ARGUMENTS }, within(TRACE));
  expect(upstream.calls.at(-1).headers).toMatchObject(within(TRACE));
  expect((await session.get(`/v1/actions/${body.id}`)).body.trace).toBe(TRACE);
});
