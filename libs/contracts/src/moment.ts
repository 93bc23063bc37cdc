import parseDuration from 'parse-duration';
import { Problem } from './problem.ts';

/** Reads `2027-01-31`, a full ISO time, or an age such as `24h`. */
export function momentOf(text: string, now: number): number {
  const isDate = /^\d{4}-\d\d-\d\d/.test(text);
  const moment = isDate
    ? Date.parse(text)
    : /^(\d+(\.\d+)? ?[a-z]+ ?)+$/i.test(text)
      ? now - (parseDuration(text) ?? NaN)
      : NaN;
  if (Number.isNaN(moment))
    throw new Problem('invalid', `"${text}" is neither a time like 2027-01-31 nor an age like 24h.`);
  return moment;
}
