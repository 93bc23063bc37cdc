import parseDuration from 'parse-duration';
import { z } from 'zod';

export const name = z
  .string()
  .regex(
    /^[A-Za-z0-9][\w.-]{0,63}$/,
    'must be up to 64 letters, digits, ".", "_" and "-", starting with a letter or digit',
  );

export const text = z.string().trim().min(1, 'must not be empty');

/** A key with nothing under it, as when every entry is commented out, is an empty table. */
export function table<Value extends z.ZodType>(
  key: z.ZodString,
  value: Value,
): z.ZodOptional<z.ZodNullable<z.ZodRecord<z.ZodString, Value>>> {
  return z.record(key, value).nullish();
}

const DURATION = 'must be a length of time with its unit, such as 30m, 24h or 7d';

/** Milliseconds. */
export const duration = z
  .string(DURATION)
  .regex(/^(\d+(\.\d+)? ?(s|m|h|d|w|(sec|second|min|minute|hour|day|week)s?) ?)+$/, DURATION)
  .transform((written) => Math.round(parseDuration(written) ?? 0))
  .refine((length) => length > 0 && Number.isSafeInteger(length), DURATION);

const MOMENT = 'must be a date such as 2027-06-30, or a time with its zone such as 2027-06-30T17:00:00Z';

/** Milliseconds since 1970. A date alone is its first moment in UTC. */
export const moment = z
  .union([z.iso.date(MOMENT), z.iso.datetime({ offset: true, error: MOMENT })], MOMENT)
  .transform((written) => Date.parse(written));
