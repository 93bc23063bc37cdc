import { EventStoreDBClient, type BaseOptions } from '@eventstore/db-client';
import type { StreamsClient } from '@eventstore/db-client/generated/streams_grpc_pb.js';
import type { CallOptions, Channel, Metadata } from '@grpc/grpc-js';
import { invalidUrl } from './esdb-url.ts';

/** What this store needs of the client's non-public members. The client's version is pinned, and final. */
interface Internals {
  supports(): Promise<boolean>;
  handleError(...details: unknown[]): Promise<void>;
  getChannel(): Promise<Channel>;
  callArguments(options: BaseOptions, call: CallOptions): [Metadata, CallOptions];
  execute<Result>(
    kind: typeof StreamsClient,
    name: string,
    run: (streams: StreamsClient) => Promise<Result>,
  ): Promise<Result>;
}

export function internalsOf(client: EventStoreDBClient): Internals {
  return client as unknown as Internals;
}

export function createClient(connectionString: string): EventStoreDBClient {
  let client: EventStoreDBClient;
  try {
    client = EventStoreDBClient.connectionString(connectionString);
  } catch (error) {
    throw invalidUrl((error as Error).message);
  }
  const internals = internalsOf(client);
  // Forces plain Append. The client's BatchAppend has no timer, fails other clients' appends along with its
  // own, and raises unhandled errors on a late reply or a broken connection.
  internals.supports = async () => false;
  // The client does not await this, and it rejects when rediscovery fails.
  const { handleError } = internals;
  internals.handleError = (...details) => handleError(...details).catch(() => {});
  return client;
}

/** The client's own `dispose` leaves the channel open, and ends reads in flight as if they were complete. */
export function closeClient(client: EventStoreDBClient): void {
  internalsOf(client)
    .getChannel()
    .then(
      (channel) => channel.close(),
      () => {},
    );
}
