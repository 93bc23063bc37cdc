import { momentOf, Problem } from '@charter/contracts';

const CENTURY = 100 * 365 * 24 * 3_600_000;

interface Timed {
  id: string;
  at: number;
}

interface NewestFirst<Where> {
  where: { AND: [Where, { at?: { lte: number }; NOT?: { at: number; id: { gte: string } } }] };
  orderBy: [{ at: 'desc' }, { id: 'desc' }];
  take: number;
}

/** A query for one page and one row more. A cursor names a row, so a page costs the same however deep it is. */
export function newestFirst<Where>(
  where: Where,
  { limit, cursor }: { limit: number; cursor?: string },
): NewestFirst<Where> {
  const [, at, id] = /^(\d{1,15})\.(.+)$/.exec(cursor ?? '') ?? [];
  if (cursor !== undefined && !id)
    throw new Problem('invalid', 'The cursor is not the `next` of an earlier page.');
  const before = id ? { at: { lte: Number(at) }, NOT: { at: Number(at), id: { gte: id } } } : {};
  return { where: { AND: [where, before] }, orderBy: [{ at: 'desc' }, { id: 'desc' }], take: limit + 1 };
}

export function pageOf<Item extends Timed>(rows: Item[], limit: number): { rows: Item[]; next?: string } {
  const last = rows.length > limit ? rows[limit - 1] : undefined;
  return { rows: rows.slice(0, limit), next: last && `${last.at}.${last.id}` };
}

/** Reads a date, a full ISO time, or a length of time from now such as `14d`. It must be in the future. */
export function dateOf(text: string, now: number): number {
  const moment = momentOf(text, now);
  const date = Math.round(/^\d{4}-/.test(text) ? moment : 2 * now - moment);
  if (date <= now || date > now + CENTURY)
    throw new Problem('invalid', `"${text}" must be in the future, and within a hundred years.`);
  return date;
}

export function iso(at: number): string {
  return new Date(at).toISOString();
}
