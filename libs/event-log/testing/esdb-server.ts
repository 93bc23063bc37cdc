import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type AddressInfo, type Socket } from 'node:net';
import gossipServices from '@eventstore/db-client/generated/gossip_grpc_pb.js';
import gossip from '@eventstore/db-client/generated/gossip_pb.js';
import featureServices from '@eventstore/db-client/generated/serverfeatures_grpc_pb.js';
import features from '@eventstore/db-client/generated/serverfeatures_pb.js';
import shared from '@eventstore/db-client/generated/shared_pb.js';
import services from '@eventstore/db-client/generated/streams_grpc_pb.js';
import type messages from '@eventstore/db-client/generated/streams_pb.js';
import {
  Metadata,
  Server,
  ServerCredentials,
  status,
  type sendUnaryData,
  type ServerDuplexStream,
  type ServerReadableStream,
} from '@grpc/grpc-js';
import { EsdbLog, MAX_APPEND_BYTES, type Proposed } from './esdb-log.ts';
import { serveRead } from './esdb-reads.ts';
import {
  appendReply,
  batchReply,
  encodeEvent,
  expectedOf,
  identifier,
  proposedOf,
  streamOf,
} from './esdb-wire.ts';

export interface EsdbServer {
  url: string;
  /** Breaks every connection and forgets recent ids, as a restart does. The events stay. */
  dropConnections(): void;
  /** The next append is written, and then the connections break in place of its reply. */
  loseNextReply(): void;
  stop(): Promise<void>;
}

/** A stand-in for one EventStoreDB 24.10 node, on loopback and in memory. It speaks the client's own protocol. */
export async function startEsdbServer(): Promise<EsdbServer> {
  const log = new EsdbLog(encodeEvent);
  const sockets = new Set<Socket>();
  let losing = false;

  function dropConnections(): void {
    log.recentIds.clear();
    for (const socket of sockets) socket.destroy();
  }

  function replyIsLost(): boolean {
    if (!losing) return false;
    losing = false;
    dropConnections();
    return true;
  }

  const grpc = new Server({ 'grpc.max_receive_message_length': 17 * 1024 * 1024, 'grpc.enable_channelz': 0 });
  const read = { ...services.StreamsService.read, responseSerialize: (encoded: Buffer) => encoded };
  grpc.addService(
    { ...services.StreamsService, read },
    {
      read: serveRead.bind(null, log),
      append: serveAppend.bind(null, log, replyIsLost),
      batchAppend: serveBatchAppend.bind(null, log, replyIsLost),
    },
  );
  grpc.addService(featureServices.ServerFeaturesService, {
    getSupportedMethods: (_: unknown, reply: sendUnaryData<unknown>) => reply(null, supportedMethods()),
  });
  grpc.addService(gossipServices.GossipService, {
    read: (_: unknown, reply: sendUnaryData<unknown>) => reply(null, clusterOfOne(port)),
  });

  const injector = grpc.createConnectionInjector(ServerCredentials.createInsecure());
  const listener = createServer({ noDelay: true }, (socket) => {
    sockets.add(socket.once('close', () => sockets.delete(socket)));
    injector.injectConnection(socket);
  });
  await once(listener.listen(0, '127.0.0.1'), 'listening');
  const { port } = listener.address() as AddressInfo;

  return {
    url: `esdb://127.0.0.1:${port}?tls=false`,
    dropConnections,
    loseNextReply: () => void (losing = true),
    async stop() {
      const closed = new Promise((resolve) => listener.close(resolve));
      dropConnections();
      grpc.forceShutdown();
      await closed;
    },
  };
}

function serveAppend(
  log: EsdbLog,
  replyIsLost: () => boolean,
  call: ServerReadableStream<messages.AppendReq, messages.AppendResp>,
  reply: sendUnaryData<messages.AppendResp>,
): void {
  const requests: messages.AppendReq[] = [];
  call.on('data', (request) => requests.push(request));
  call.on('end', () => {
    const options = requests[0]?.getOptions();
    if (call.cancelled || !options) return;
    try {
      const events = requests.flatMap((request) => request.getProposedMessage() ?? []).map(proposedOf);
      const result = log.append(streamOf(options), expectedOf(options), events);
      if (replyIsLost()) return;
      if (result.kind !== 'too-large') return reply(null, appendReply(result, expectedOf(options)));
      const metadata = new Metadata();
      metadata.set('exception', 'maximum-append-size-exceeded');
      metadata.set('maximum-append-size', String(MAX_APPEND_BYTES));
      reply({ code: status.INVALID_ARGUMENT, details: 'The append is too large', metadata });
    } catch (error) {
      reply({ code: status.INVALID_ARGUMENT, details: String(error) });
    }
  });
}

function serveBatchAppend(
  log: EsdbLog,
  replyIsLost: () => boolean,
  call: ServerDuplexStream<messages.BatchAppendReq, messages.BatchAppendResp>,
): void {
  const unfinished = new Map<
    string | undefined,
    { options?: messages.BatchAppendReq.Options; events: Proposed[] }
  >();
  let broken = false;
  call.on('end', () => call.end());
  call.on('data', (request: messages.BatchAppendReq) => {
    if (broken) return;
    const id = request.getCorrelationId();
    const append = unfinished.get(id?.getString()) ?? { options: request.getOptions(), events: [] };
    try {
      if (!append.options) throw new Error('An append must begin with its options');
      append.events.push(...request.getProposedMessagesList().map(proposedOf));
    } catch (error) {
      broken = true;
      return void call.emit('error', { code: status.INVALID_ARGUMENT, details: String(error) });
    }
    if (!request.getIsFinal()) return void unfinished.set(id?.getString(), append);
    unfinished.delete(id?.getString());
    const [stream, expected] = [streamOf(append.options), expectedOf(append.options)];
    const reply = batchReply(log.append(stream, expected, append.events), expected);
    broken = replyIsLost();
    if (!broken) call.write(reply.setCorrelationId(id).setStreamIdentifier(identifier(stream)));
  });
}

function supportedMethods(): features.SupportedMethods {
  const methods = ['read', 'append', 'batchappend'].map((name) =>
    new features.SupportedMethod().setServiceName('event_store.client.streams.streams').setMethodName(name),
  );
  return new features.SupportedMethods().setEventStoreServerVersion('24.10.0').setMethodsList(methods);
}

function clusterOfOne(port: number): gossip.ClusterInfo {
  const member = new gossip.MemberInfo()
    .setInstanceId(new shared.UUID().setString(randomUUID()))
    .setState(gossip.MemberInfo.VNodeState.LEADER)
    .setIsAlive(true)
    .setHttpEndPoint(new gossip.EndPoint().setAddress('127.0.0.1').setPort(port));
  return new gossip.ClusterInfo().setMembersList([member]);
}
