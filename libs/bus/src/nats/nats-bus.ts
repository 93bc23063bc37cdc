import { LIMITS, Problem, type Message, type ServiceName } from '@charter/contracts';
import { currentTraceparent, span, withTraceparent } from '@charter/telemetry';
import type { NatsConnection } from '@nats-io/transport-node';
import { Bus, type Handler } from '../bus.ts';
import { LocalBus } from '../local-bus.ts';
import { NatsAccess } from '../nats-access.ts';
import { Link } from './link.ts';
import { Outbox } from './outbox.ts';
import { Replicas } from './replicas.ts';
import { Responder } from './responder.ts';
import { tokenOf, type WireCall } from './wire.ts';

type AnyMessage = Message<unknown, unknown>;

/** Work that no request started, such as a timer's, begins no trace here. */
function traced<T>(kind: 'client' | 'server', { service, name }: AnyMessage, fn: () => T): T {
  if (currentTraceparent() === undefined) return fn();
  const method = `${service}/${name}`;
  return span(method, { 'rpc.system.name': 'nats', 'rpc.method': method }, fn, { kind });
}

/** One replica's end of the bus. What it asks of its own service never leaves the process. */
export class NatsBus extends Bus {
  readonly access: NatsAccess;
  readonly #service: ServiceName;
  readonly #link: Link;
  readonly #responder: Responder;
  readonly #local = new LocalBus();
  readonly #handled = new Map<string, { message: AnyMessage; inFlight: number }>();
  readonly #peers = new Map<ServiceName, { replicas: Replicas; outboxes: Map<string, Outbox> }>();

  /** Rejects if NATS cannot be reached now. After that, it reconnects by itself. */
  static async connect(url: string, service: ServiceName): Promise<NatsBus> {
    const link = new Link(url, service);
    await link.connect();
    return new NatsBus(link, service);
  }

  private constructor(link: Link, service: ServiceName) {
    super();
    this.#link = link;
    this.#service = service;
    this.#responder = new Responder(link, service, (token, call) => this.#answer(token, call));
    this.access = new (class extends NatsAccess {
      readonly connection: NatsConnection = link.connection;
    })();
    link.status.subscribe(() => {
      if (!link.up)
        for (const { outboxes } of this.#peers.values()) outboxes.forEach((each) => each.abandon());
    });
  }

  get connected(): boolean {
    return this.#link.up;
  }

  handle<Request, Reply>(message: Message<Request, Reply>, handler: Handler<Request, Reply>): void {
    if (message.service !== this.#service)
      throw new Error(`${this.#service} cannot answer for ${message.service}`);
    this.#local.handle(message, handler);
    this.#handled.set(tokenOf(message.name), { message, inFlight: 0 });
  }

  call<Request, Reply>(message: Message<Request, Reply>, request: Request): Promise<Reply> {
    if (message.service === this.#service) return this.#local.call(message, request);
    return traced('client', message, () => this.#outbox(message).call(message, request));
  }

  /** Starts to take requests. */
  async listen(): Promise<void> {
    await new Promise<void>((resolve, reject) => {
      void this.#responder.listen((error) => (error ? reject(error) : resolve()));
    });
    await this.#flush();
  }

  /** Leaves new requests to other replicas, and resolves when its own are answered. It can still make calls. */
  drain(): Promise<void> {
    return this.#responder.drain();
  }

  async close(): Promise<void> {
    this.#responder.abandon();
    await new Promise((resolve) => setImmediate(resolve));
    await this.#flush();
    this.#link.up = false;
    await this.#link.close();
  }

  /** A lost connection fails the flush, and is noticed and mended elsewhere. */
  async #flush(): Promise<void> {
    if (this.#link.up) await this.#link.connection.flush().catch(() => {});
  }

  #outbox(message: AnyMessage): Outbox {
    const { service, name } = message;
    let peer = this.#peers.get(service);
    if (!peer) {
      peer = { replicas: new Replicas(this.access.connection, service), outboxes: new Map() };
      this.#peers.set(service, peer);
    }
    let outbox = peer.outboxes.get(name);
    if (!outbox) peer.outboxes.set(name, (outbox = new Outbox(this.#link, peer.replicas, message)));
    return outbox;
  }

  async #answer(token: string, { trace, request }: WireCall): Promise<unknown> {
    const handled = this.#handled.get(token);
    if (!handled)
      throw new Problem(
        'unavailable',
        `The ${this.#service} service is not answering "${token}". Try again.`,
      );
    if (handled.inFlight >= LIMITS.callsInFlight)
      throw new Problem('too-many', `The ${this.#service} service has too many calls in flight. Try again.`);
    const { message } = handled;
    handled.inFlight++;
    try {
      return await withTraceparent(trace, () =>
        traced('server', message, () => this.#local.call(message, request)),
      );
    } finally {
      handled.inFlight--;
    }
  }
}
