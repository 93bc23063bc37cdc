export { logger, setLogRedactor } from './logger.ts';
export { metrics } from './metrics.ts';
export {
  annotate,
  currentTraceparent,
  span,
  traceHeaders,
  traceIdOf,
  withTraceparent,
  type SpanOptions,
} from './tracing.ts';
