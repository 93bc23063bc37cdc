import {
  CharterError,
  createClient,
  type Input,
  type Output,
  type Transport,
  type VerbKey,
} from '@charter/client';
import {
  QueryClient,
  useInfiniteQuery,
  useMutation,
  useQuery,
  type UseMutationResult,
  type UseQueryResult,
} from '@tanstack/react-query';
import { forgetKey, useVisitor, visitor } from './visitor.ts';

/** How often a page asks again, in milliseconds. A hidden tab asks nothing. */
export const PACE = { queue: 1_000, usual: 5_000, slow: 30_000, never: false } as const;
const PAGE = 20;

const transport: Transport = async ({ method, path, headers, body }, signal) => {
  const { key = '' } = visitor();
  const reply = await fetch(path, {
    ...{ method, body, signal, redirect: 'error', cache: 'no-store' },
    headers: { ...headers, 'charter-key': key },
  });
  if (reply.status === 401) forgetKey(key, true);
  return {
    status: reply.status,
    contentType: reply.headers.get('content-type') ?? '',
    body: await reply.text(),
  };
};

export function call<Key extends VerbKey>(
  verb: Key,
  input: Input<Key>,
  workspace: string | undefined,
): Promise<Output<Key>> {
  const method = createClient({ transport, workspace })[verb] as (input: Input<Key>) => Promise<Output<Key>>;
  return method(input);
}

/** A refusal, as opposed to a fault that may pass. */
export function isRefusal(error: unknown): error is CharterError {
  return error instanceof CharterError && error.status < 500 && error.status !== 429;
}

export const cache = new QueryClient({
  defaultOptions: {
    // The gateway may be on this very machine, so the browser's idea of being offline says nothing.
    queries: { networkMode: 'always', retry: (failures, error) => failures < 1 && !isRefusal(error) },
    mutations: { networkMode: 'always' },
  },
});

interface Asking {
  pace?: number | false;
  enabled?: boolean;
}

export function useVerb<Key extends VerbKey>(
  verb: Key,
  input: Input<Key>,
  { pace = PACE.usual, enabled }: Asking = {},
): UseQueryResult<Output<Key>> {
  const { workspace } = useVisitor();
  return useQuery({
    queryKey: [verb, workspace, input],
    queryFn: () => call(verb, input, workspace),
    refetchInterval: ({ state }) => !isRefusal(state.error) && pace,
    refetchOnWindowFocus: !!pace,
    enabled,
  });
}

type ListKey = { [Key in VerbKey]: Output<Key> extends { items: unknown[] } ? Key : never }[VerbKey];
export type ItemOf<Key extends ListKey> = Output<Key> extends { items: (infer Item)[] } ? Item : never;

export interface Listing<Item> {
  items: Item[] | undefined;
  error: Error | null;
  /** Set while there is another page. */
  more?: () => void;
  fetchingMore?: boolean;
}

/** A list that is read a page at a time. Every open page is asked for again, so more pages mean a slower pace. */
export function usePages<Key extends ListKey>(
  verb: Key,
  input: Input<Key>,
  { pace = PACE.usual, enabled }: Asking = {},
): Listing<ItemOf<Key>> {
  const { workspace } = useVisitor();
  const query = useInfiniteQuery({
    queryKey: [verb, workspace, input, 'pages'],
    queryFn: async ({ pageParam: cursor }) =>
      (await call(verb, { limit: PAGE, ...input, cursor }, workspace)) as {
        items: ItemOf<Key>[];
        next?: string;
      },
    initialPageParam: undefined as string | undefined,
    getNextPageParam: ({ next }) => next,
    refetchInterval: ({ state }) => !isRefusal(state.error) && pace && pace * (state.data?.pages.length ?? 1),
    enabled,
  });
  return {
    items: query.data?.pages.flatMap(({ items }) => items),
    error: query.error,
    more: query.hasNextPage ? () => void query.fetchNextPage() : undefined,
    fetchingMore: query.isFetchingNextPage,
  };
}

/** A list that comes whole. */
export function useList<Key extends ListKey>(
  verb: Key,
  input: Input<Key>,
  asking?: Asking,
): Listing<ItemOf<Key>> {
  const { data, error } = useVerb(verb, input, asking);
  return { items: (data as { items: ItemOf<Key>[] } | undefined)?.items, error };
}

/** These answer only for an open item, which a command may have just settled. */
const WHILE_OPEN: unknown[] = ['show', 'patch', 'preview'] satisfies VerbKey[];

/** Afterwards, all else that shows is read again. */
export function useCommand<Key extends VerbKey>(
  verb: Key,
): UseMutationResult<Output<Key>, Error, Input<Key>> {
  const { workspace } = useVisitor();
  return useMutation({
    mutationFn: (input: Input<Key>) => call(verb, input, workspace),
    onSettled: () =>
      void cache.invalidateQueries({ predicate: ({ queryKey }) => !WHILE_OPEN.includes(queryKey[0]) }),
    // An input may be a secret.
    gcTime: 0,
  });
}

export function useStatus(): UseQueryResult<Output<'status'>> {
  return useVerb('status', {});
}

/** Auditors read and decide nothing, so they are shown no buttons. The gateway checks everyone in any case. */
export function useMayAct(): boolean {
  const tier = useStatus().data?.tier;
  return tier !== undefined && tier !== 'auditor';
}

export function useQueue(all?: boolean): Listing<ItemOf<'queue'>> {
  return usePages('queue', all ? { all } : {}, { pace: PACE.queue });
}
