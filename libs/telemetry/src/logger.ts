import { destination, pino, stdTimeFunctions, type Logger } from 'pino';
import { currentTraceparent } from './tracing.ts';

const LOG_LEVELS = ['trace', 'debug', 'info', 'warn', 'error', 'fatal', 'silent'] as const;

let redact = (line: string): string => line;

/** Every later log line passes through `redactor` before it is written. */
export function setLogRedactor(redactor: (line: string) => string): void {
  redact = redactor;
}

function traceIds(): object {
  const parts = currentTraceparent()?.split('-');
  return parts ? { trace_id: parts[1], span_id: parts[2] } : {};
}

const wanted = process.env.CHARTER_LOG_LEVEL?.trim().toLowerCase() || 'info';
const known = LOG_LEVELS.some((level) => level === wanted);

/** JSON lines on stderr. Pass an error as `{ err }`. */
export const logger: Logger = pino(
  {
    level: known ? wanted : 'info',
    base: undefined,
    timestamp: stdTimeFunctions.isoTime,
    formatters: { level: (level) => ({ level }) },
    mixin: traceIds,
    hooks: { streamWrite: (line) => redact(line) },
  },
  destination({ fd: 2, sync: true }),
);

if (!known) logger.warn(`CHARTER_LOG_LEVEL must be one of ${LOG_LEVELS.join(', ')}. Using info.`);
