import { createRequire } from 'node:module';
import shared from '@eventstore/db-client/generated/shared_pb.js';
import statuses from '@eventstore/db-client/generated/status_pb.js';
import messages from '@eventstore/db-client/generated/streams_pb.js';
import { status } from '@grpc/grpc-js';
import { MAX_APPEND_BYTES, type Encode, type Expected, type Proposed, type Result } from './esdb-log.ts';

const { AppendResp, BatchAppendResp, ReadResp } = messages;
const { Any } = createRequire(createRequire(import.meta.url).resolve('@eventstore/db-client'))(
  'google-protobuf/google/protobuf/any_pb.js',
);

type AppendOptions = messages.AppendReq.Options | messages.BatchAppendReq.Options;

export const identifier = (stream: string) =>
  new shared.StreamIdentifier().setStreamName(Buffer.from(stream));

export const streamOf = (options: { getStreamIdentifier(): shared.StreamIdentifier | undefined }) =>
  Buffer.from(options.getStreamIdentifier()?.getStreamName_asU8() ?? []).toString();

export function expectedOf(options: AppendOptions): Expected {
  if (options.hasAny()) return 'any';
  if (options.hasStreamExists()) return 'stream_exists';
  if (options.hasNoStream()) return -1;
  return Number('getRevision' in options ? options.getRevision() : options.getStreamPosition());
}

export function proposedOf(
  message: messages.AppendReq.ProposedMessage | messages.BatchAppendReq.ProposedMessage,
): Proposed {
  const id = message.getId()?.getString() ?? '';
  const [type, contentType] = ['type', 'content-type'].map((key) => message.getMetadataMap().get(key));
  if (!/^[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/i.test(id) || /^[0-]+$/.test(id))
    throw new Error('Bad event id');
  if (!type || !contentType) throw new Error('An event needs a type and a content type');
  return { id, type, contentType, data: message.getData_asU8(), metadata: message.getCustomMetadata_asU8() };
}

export const encodeEvent: Encode = (event, stream, revision, position) => {
  const recorded = new ReadResp.ReadEvent.RecordedEvent()
    .setId(new shared.UUID().setString(event.id))
    .setStreamIdentifier(identifier(stream))
    .setStreamRevision(String(revision))
    .setCommitPosition(String(position))
    .setPreparePosition(String(position))
    .setCustomMetadata(event.metadata)
    .setData(event.data);
  recorded
    .getMetadataMap()
    .set('type', event.type)
    .set('content-type', event.contentType)
    .set('created', `${Date.now()}0000`);
  return wire(
    new ReadResp().setEvent(new ReadResp.ReadEvent().setEvent(recorded).setCommitPosition(String(position))),
  );
};

export const wire = (reply: messages.ReadResp): Buffer => Buffer.from(reply.serializeBinary());

export function at<
  Message extends { setCommitPosition(value: string): unknown; setPreparePosition(value: string): unknown },
>(message: Message, position: number): Message {
  message.setCommitPosition(String(position));
  message.setPreparePosition(String(position));
  return message;
}

export function appendReply(
  result: Exclude<Result, { kind: 'too-large' }>,
  expected: Expected,
): messages.AppendResp {
  if (result.kind === 'success') {
    const success = new AppendResp.Success().setCurrentRevision(String(result.revision));
    return new AppendResp().setSuccess(success.setPosition(at(new AppendResp.Position(), result.position)));
  }
  const wrong = new AppendResp.WrongExpectedVersion();
  if (result.current < 0) wrong.setCurrentNoStream(new shared.Empty());
  else wrong.setCurrentRevision(String(result.current));
  if (typeof expected === 'number' && expected >= 0) wrong.setExpectedRevision(String(expected));
  else wrong[expectation(expected)](new shared.Empty());
  return new AppendResp().setWrongExpectedVersion(wrong);
}

export function batchReply(result: Result, expected: Expected): messages.BatchAppendResp {
  if (result.kind === 'success') {
    const success = new BatchAppendResp.Success().setCurrentRevision(String(result.revision));
    return new BatchAppendResp().setSuccess(
      success.setPosition(at(new shared.AllStreamPosition(), result.position)),
    );
  }
  if (result.kind === 'too-large') {
    const details = new shared.MaximumAppendSizeExceeded().setMaxappendsize(MAX_APPEND_BYTES);
    return batchError(status.INVALID_ARGUMENT, 'MaximumAppendSizeExceeded', details);
  }
  const wrong = new shared.WrongExpectedVersion();
  if (result.current < 0) wrong.setCurrentNoStream(new shared.Empty());
  else wrong.setCurrentStreamRevision(String(result.current));
  if (typeof expected === 'number' && expected >= 0) wrong.setExpectedStreamPosition(String(expected));
  else wrong[expectation(expected)](new shared.Empty());
  return batchError(status.ALREADY_EXISTS, 'WrongExpectedVersion', wrong);
}

function expectation(expected: Expected) {
  if (expected === 'any') return 'setExpectedAny';
  return expected === 'stream_exists' ? 'setExpectedStreamExists' : 'setExpectedNoStream';
}

function batchError(
  code: number,
  name: string,
  message: { serializeBinary(): Uint8Array },
): messages.BatchAppendResp {
  const details = new Any();
  details.pack(message.serializeBinary(), `event_store.client.${name}`);
  return new BatchAppendResp().setError(
    new statuses.Status().setCode(code).setMessage(name).setDetails(details),
  );
}
