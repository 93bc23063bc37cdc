import { randomUUID } from 'node:crypto';
import messages from '@eventstore/db-client/generated/streams_pb.js';
import { status, type ServerWritableStream } from '@grpc/grpc-js';
import type { EsdbLog, Logged } from './esdb-log.ts';
import { at, identifier, streamOf, wire } from './esdb-wire.ts';

const { ReadReq, ReadResp } = messages;

type Call = ServerWritableStream<messages.ReadReq, Buffer>;
type Options = messages.ReadReq.Options;

/** Reads of a stream or of `$all`, and subscriptions to `$all`. */
export function serveRead(log: EsdbLog, call: Call): void {
  const options = call.request.getOptions() as Options;
  const step = options.getReadDirection() === ReadReq.Options.ReadDirection.BACKWARDS ? -1 : 1;
  const fail = (code: status, details: string) => void call.emit('error', { code, details });

  const ofStream = options.getStream();
  if (ofStream) {
    if (options.hasSubscription()) return fail(status.UNIMPLEMENTED, 'This server subscribes only to $all');
    const events = log.streams.get(streamOf(ofStream));
    if (!events) {
      const missing = new ReadResp.StreamNotFound().setStreamIdentifier(identifier(streamOf(ofStream)));
      call.write(wire(new ReadResp().setStreamNotFound(missing)));
      return void call.end();
    }
    const from = ofStream.hasEnd() ? events.length : Number(ofStream.getRevision());
    return send(
      call,
      events,
      step > 0 ? from : Math.min(from, events.length - 1),
      step,
      Number(options.getCount()),
    );
  }

  const given = options.getAll()?.getPosition();
  let index = options.getAll()?.hasEnd() ? log.all.length : 0;
  if (given) {
    index = log.indexFrom(Number(given.getCommitPosition()));
    if (String(log.all[index]?.position) !== given.getCommitPosition()) {
      return fail(status.INVALID_ARGUMENT, 'The position is not one that this server issued');
    }
  }
  if (options.hasSubscription()) subscribe(log, call, given ? index + 1 : index, options);
  else send(call, log.all, step > 0 ? index : index - 1, step, Number(options.getCount()));
}

function send(call: Call, events: Logged[], index: number, step: number, count: number): void {
  for (let event; count > 0 && (event = events[index]);) {
    [index, count] = [index + step, count - 1];
    if (!call.write(event.wire)) return void call.once('drain', () => send(call, events, index, step, count));
  }
  call.end();
}

function subscribe(log: EsdbLog, call: Call, index: number, options: Options): void {
  const filter = options.getFilter();
  const matches = matcher(filter);
  const interval = (filter?.getMax() || 32) * (filter?.getCheckpointintervalmultiplier() || 1);
  const checkpoint = (event: Logged | undefined) =>
    filter &&
    event &&
    call.write(wire(new ReadResp().setCheckpoint(at(new ReadResp.Checkpoint(), event.position))));
  let scanned = 0;
  // Nothing waits for the client, so checkpoints reach it ahead of events that it has yet to handle.
  const pump = () => {
    for (let event; (event = log.all[index]); index++) {
      if (matches(event)) call.write(event.wire);
      if (++scanned % interval === 0) checkpoint(event);
    }
  };
  const confirmation = new ReadResp.SubscriptionConfirmation().setSubscriptionId(randomUUID());
  call.write(wire(new ReadResp().setConfirmation(confirmation)));
  pump();
  checkpoint(log.all.at(-1));
  call.write(wire(new ReadResp().setCaughtUp(new ReadResp.CaughtUp())));
  log.listeners.add(pump);
  call.once('close', () => log.listeners.delete(pump));
}

function matcher(filter: messages.ReadReq.Options.FilterOptions | undefined): (event: Logged) => boolean {
  const expression = filter?.getStreamIdentifier() ?? filter?.getEventType();
  if (!expression) return () => true;
  const field = filter?.hasEventType() ? 'type' : 'stream';
  const [prefixes, regex] = [expression.getPrefixList(), new RegExp(expression.getRegex())];
  if (prefixes.length === 0) return (event) => regex.test(event[field]);
  return (event) => prefixes.some((prefix) => event[field].startsWith(prefix));
}
