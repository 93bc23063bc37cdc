import { randomUUID } from 'node:crypto';
import { Problem } from '@charter/contracts';
import type { BinaryEventData } from '@eventstore/db-client';
import shared from '@eventstore/db-client/generated/shared_pb.js';
import services from '@eventstore/db-client/generated/streams_grpc_pb.js';
import messages from '@eventstore/db-client/generated/streams_pb.js';
import { internalsOf } from './esdb-client.ts';
import type { Call } from './esdb-connection.ts';

export interface Placed {
  stream: string;
  revision: number;
  event: BinaryEventData;
}

/**
 * Sends appends down one BatchAppend call without waiting between them, which is the only way to write many
 * streams both quickly and in order. The positions in the replies show whether the order held.
 */
export function appendInOrder({ client, options, alive, onEnd }: Call, appends: Placed[]): Promise<void> {
  const internals = internalsOf(client);
  return internals.execute(services.StreamsClient, 'appendInOrder', (streams) => {
    const { promise, resolve, reject } = Promise.withResolvers<void>();
    const call = streams.batchAppend(...internals.callArguments(options, { deadline: Infinity }));
    onEnd(() => call.cancel());
    const ids = appends.map(() => randomUUID());
    const positions = new Map<string | undefined, string | undefined>();
    call.on('error', reject).on('end', () => reject(new Error('the server ended the call early')));
    call.on('data', (reply: messages.BatchAppendResp) => {
      alive();
      if (!reply.hasSuccess())
        return reject(new Error(`an append failed: ${reply.getError()?.getMessage()}`));
      positions.set(
        reply.getCorrelationId()?.getString(),
        reply.getSuccess()?.getPosition()?.getCommitPosition(),
      );
      if (positions.size < appends.length) return;
      const order = ids.flatMap((id) => positions.get(id) ?? []).map(BigInt);
      if (order.every((each, index) => each > (order[index - 1] ?? -1n))) return resolve();
      reject(new Problem('conflict', 'EventStoreDB stored the copy out of order. Copy to a new, empty log.'));
    });
    appends.forEach((append, index) => call.write(toRequest(append, ids[index] as string)));
    return promise;
  });
}

function toRequest({ stream, revision, event }: Placed, correlation: string): messages.BatchAppendReq {
  const options = new messages.BatchAppendReq.Options();
  options.setStreamIdentifier(new shared.StreamIdentifier().setStreamName(Buffer.from(stream)));
  if (revision === 0) options.setNoStream(new shared.Empty());
  else options.setStreamPosition(String(revision - 1));
  const message = new messages.BatchAppendReq.ProposedMessage()
    .setId(new shared.UUID().setString(event.id))
    .setCustomMetadata(Buffer.from(JSON.stringify(event.metadata)))
    .setData(event.data);
  message.getMetadataMap().set('type', event.type).set('content-type', event.contentType);
  return new messages.BatchAppendReq()
    .setCorrelationId(new shared.UUID().setString(correlation))
    .setOptions(options)
    .setProposedMessagesList([message])
    .setIsFinal(true);
}
