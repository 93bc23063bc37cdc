import { kindOf, Problem, type GraphEdge } from '@charter/contracts';
import { ReadModels } from '@charter/read-models';
import { Injectable } from '@nestjs/common';
import { newestFirst, pageOf } from './rules/paging.ts';

/** `why` follows edges from their source. `impact` goes against them, to whatever depends on a record. */
export type Direction = 'why' | 'impact';

const DEPENDENCIES = [
  'caused-by',
  'contradicted-by',
  'supported-by',
  'rests-on',
  'based-on',
  'carries-out',
  'part-of',
];
const AT_ONCE = 500;
const select = { id: true, from: true, type: true, to: true };

export interface Neighbourhood {
  edges: GraphEdge[];
  /** Set if there are more. */
  next?: string;
}

/** Reads a bounded number of a record's edges, however many it has. */
@Injectable()
export class Neighbours {
  constructor(private readonly models: ReadModels) {}

  /** The first page of each record. One query serves them all, unless some are wide. */
  async ofEach(direction: Direction, ids: string[], limit: number): Promise<Neighbourhood[]> {
    const some = await this.models.prisma.edge.findMany({
      select,
      where: touching(direction, { in: ids }),
      take: AT_ONCE,
    });
    const near = Map.groupBy(
      some.sort((one, other) => (one.id < other.id ? -1 : 1)),
      (edge) => (direction === 'why' ? edge.from : edge.to),
    );
    const pages = ids.map(async (id) => {
      const page =
        some.length < AT_ONCE
          ? pageOfEdges(near.get(id) ?? [], limit)
          : await this.stored(direction, id, limit);
      return direction === 'impact' && kindOf(id) === 'wrk' ? this.withAttempts(page, id, limit) : page;
    });
    return Promise.all(pages);
  }

  /** One page of a record's stored edges, and after them the actions of a session or a work item. */
  async of(direction: Direction, id: string, limit: number, cursor?: string): Promise<Neighbourhood> {
    if (cursor?.startsWith('a')) return this.attempts(id, limit, cursor.slice(1) || undefined);
    if (cursor !== undefined && !cursor.startsWith('e'))
      throw new Problem('invalid', 'The cursor is not the `next` of an earlier page.');
    const stored = await this.stored(
      direction,
      id,
      limit,
      cursor && Buffer.from(cursor.slice(1), 'base64url').toString(),
    );
    return this.withAttempts(stored, id, limit);
  }

  private async withAttempts(stored: Neighbourhood, id: string, limit: number): Promise<Neighbourhood> {
    if (stored.next) return stored;
    const { edges, next } = await this.attempts(id, limit);
    return { edges: [...stored.edges, ...edges], next };
  }

  /** Newest first. */
  private async attempts(id: string, limit: number, cursor?: string): Promise<Neighbourhood> {
    const { session, action } = this.models.prisma;
    const sessions =
      kindOf(id) === 'wrk'
        ? (await session.findMany({ select: { id: true }, where: { work: id }, take: 10_000 })).map(
            (row) => row.id,
          )
        : kindOf(id) === 'ses'
          ? [id]
          : [];
    // One query for each reads a page of its index. One for all would sort every action that they have.
    const pages = await Promise.all(
      sessions.map((one) =>
        action.findMany({
          ...newestFirst({ session: one }, { limit, cursor }),
          select: { id: true, at: true },
        }),
      ),
    );
    const merged = pages.flat().sort((one, other) => other.at - one.at || (one.id < other.id ? 1 : -1));
    const { rows, next } = pageOf(merged, limit);
    return {
      edges: rows.map((row) => ({ from: id, type: 'attempted', to: row.id })),
      next: next && `a${next}`,
    };
  }

  private async stored(direction: Direction, id: string, limit: number, after = ''): Promise<Neighbourhood> {
    const where = { ...touching(direction, id), id: { gt: after } };
    return pageOfEdges(
      await this.models.prisma.edge.findMany({ select, where, orderBy: { id: 'asc' }, take: limit + 1 }),
      limit,
    );
  }
}

function touching<Which>(
  direction: Direction,
  which: Which,
): { from: Which } | { to: Which; type: { in: string[] } } {
  return direction === 'why' ? { from: which } : { to: which, type: { in: DEPENDENCIES } };
}

function pageOfEdges(rows: (GraphEdge & { id: string })[], limit: number): Neighbourhood {
  const last = rows.length > limit ? rows[limit - 1] : undefined;
  return {
    edges: rows.slice(0, limit).map(({ id, ...edge }) => edge),
    next: last && `e${Buffer.from(last.id).toString('base64url')}`,
  };
}
