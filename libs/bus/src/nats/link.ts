import { Problem, type ServiceName } from '@charter/contracts';
import type { NatsConnection } from '@nats-io/transport-node';
import { ClientNats, type WritePacket } from '@nestjs/microservices';
import { ENVELOPE_BYTES, serializer, subjects, type WireAnswer } from './wire.ts';

/** `addresses` is one URL, or several with commas between. The first one's user and password are used. */
function connectionOptions(addresses: string, service: ServiceName): object {
  const urls = addresses.split(',').map((address) => URL.parse(address.trim()));
  const [first] = urls;
  if (!first || urls.some((url) => !url?.host || !/^(nats|tls):$/.test(url.protocol)))
    throw new Problem(
      'invalid',
      'The NATS URL must look like nats://USER:PASSWORD@HOST:4222, or begin with tls://.',
    );
  return {
    servers: urls.map((url) => url!.host),
    user: decodeURIComponent(first.username) || service,
    pass: decodeURIComponent(first.password),
    ...(first.protocol === 'tls:' && { tls: {} }),
  };
}

/** A process's one connection to NATS. Once made, it is remade for ever. */
export class Link extends ClientNats {
  readonly #service: ServiceName;
  up = false;

  constructor(addresses: string, service: ServiceName) {
    super({
      ...connectionOptions(addresses, service),
      name: `charter-${service}`,
      inboxPrefix: subjects.inbox(service),
      maxReconnectAttempts: -1,
      reconnectTimeWait: 250,
      ignoreAuthErrorAbort: true,
      pingInterval: 5_000,
      timeout: 5_000,
      serializer,
    });
    this.#service = service;
    this.status.subscribe((status) => (this.up = String(status) === 'connected'));
  }

  get connection(): NatsConnection {
    return this.unwrap<NatsConnection>();
  }

  /** The JSON of one call or answer, provided that the server will carry it. */
  encode(item: object): string {
    const json = JSON.stringify(item);
    const most = (this.connection.info?.max_payload ?? Infinity) - ENVELOPE_BYTES;
    if (json.length * 3 > most && Buffer.byteLength(json) > most)
      throw new Problem(
        'too-large',
        `This is more than the ${most} bytes that NATS carries. Raise its max_payload.`,
      );
    return json;
  }

  /** Sends calls, and passes on each frame of answers until the function that it gives is called. */
  request(
    service: ServiceName,
    subject: string,
    calls: string[],
    onFrame: (frame: WritePacket<WireAnswer[]>) => void,
  ): () => void {
    // Nest reads this for each request. Naming the service in it is what lets NATS refuse other answerers.
    this.options.inboxPrefix = subjects.replies(this.#service, service);
    return this.publish({ pattern: subject, data: calls }, onFrame);
  }
}
