import type { PrismaClient } from './generated/sqlite/client.ts';
import { TABLES, wellFormed, type Table } from './tables.ts';

const READS = [
  'findUnique',
  'findUniqueOrThrow',
  'findFirst',
  'findFirstOrThrow',
  'findMany',
  'count',
  'aggregate',
  'groupBy',
] as const;

type Model = Uncapitalize<Table>;

/** The reading half of the Prisma client. The dialects sort nulls differently unless `orderBy` places them. */
export type Queries = { [M in Model]: Pick<PrismaClient[M], (typeof READS)[number]> };

/** Connects at the first query, so that a service which makes none never loads Prisma. */
export function lazyQueries(connect: () => Promise<PrismaClient>): Queries {
  const models = Object.keys(TABLES).map((table) => {
    const model = (table.charAt(0).toLowerCase() + table.slice(1)) as Model;
    const reads = READS.map((read) => [
      read,
      async (args: unknown) => {
        const delegate = (await connect())[model] as unknown as Record<string, (args: unknown) => unknown>;
        return delegate[read]!(asStored(args));
      },
    ]);
    return [model, Object.fromEntries(reads)];
  });
  return Object.fromEntries(models) as Queries;
}

/** A filter's strings get the same treatment as the rows' did. */
function asStored(value: unknown): unknown {
  if (typeof value === 'string') return wellFormed(value);
  if (Array.isArray(value)) return value.map(asStored);
  if (typeof value !== 'object' || value === null || ArrayBuffer.isView(value)) return value;
  return Object.fromEntries(Object.entries(value).map(([key, inner]) => [key, asStored(inner)]));
}
