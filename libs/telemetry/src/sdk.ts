import { setTimeout as sleep } from 'node:timers/promises';
import { diag, DiagLogLevel } from '@opentelemetry/api';
import { logger } from './logger.ts';
import { recordMetrics } from './metrics.ts';
import { recordSpans } from './tracing.ts';

const FLUSH_MS = 3_000;

/** Left to itself the SDK sends to localhost. We export a signal only once someone has said where to. */
function isExported(signal: 'TRACES' | 'METRICS'): boolean {
  const setting = (name: string): string | undefined => process.env[`OTEL_${name}`]?.trim().toLowerCase();
  const exporter = setting(`${signal}_EXPORTER`);
  if (setting('SDK_DISABLED') === 'true' || exporter === 'none') return false;
  return Boolean(
    exporter || setting('EXPORTER_OTLP_ENDPOINT') || setting(`EXPORTER_OTLP_${signal}_ENDPOINT`),
  );
}

/** Call it before any gauge is registered. The function that it gives flushes and stops the SDK. */
export async function startTelemetry(serviceName: string): Promise<() => Promise<void>> {
  const traces = isExported('TRACES');
  const metrics = isExported('METRICS');
  if (!traces && !metrics) return async () => {};

  const [{ NodeSDK }, resources] = await Promise.all([
    import('@opentelemetry/sdk-node'),
    import('@opentelemetry/resources'),
  ]);
  const sdk = new NodeSDK({
    resource: resources
      .defaultResource()
      .merge(resources.resourceFromAttributes({ 'service.name': serviceName })),
    resourceDetectors: [resources.serviceInstanceIdDetector, resources.hostDetector, resources.envDetector],
    logRecordProcessors: [],
    ...(!traces && { spanProcessors: [] }),
    ...(!metrics && { metricReaders: [] }),
  });
  // Only now, since with OTEL_LOG_LEVEL the constructor installs a logger that would write past the redactor.
  const warn = (message: string): void => logger.warn(`OpenTelemetry: ${message}`);
  diag.setLogger(
    { error: warn, warn, info: warn, debug: warn, verbose: warn },
    { logLevel: DiagLogLevel.WARN, suppressOverrideMessage: true },
  );
  sdk.start();
  if (traces) recordSpans();
  if (metrics) recordMetrics();
  return () =>
    Promise.race([
      sdk.shutdown().catch((err: unknown) => logger.warn({ err }, 'Telemetry could not be flushed')),
      sleep(FLUSH_MS, undefined, { ref: false }),
    ]);
}
