import { randomBytes } from 'node:crypto';
import { Problem, type ServiceName } from '@charter/contracts';
import type { NatsConnection, Subscription } from '@nats-io/transport-node';
import { ServerNats, type NatsContext } from '@nestjs/microservices';
import { Subject, type Observable } from 'rxjs';
import type { Link } from './link.ts';
import { ANY, HEARTBEAT_MS, packets, serializer, subjects, type WireAnswer, type WireCall } from './wire.ts';

/** Rejects with nothing but a `Problem`. */
export type Answer = (token: string, call: WireCall) => Promise<unknown>;

/** Takes a service's requests, and streams each answer back when it is ready, so a slow one delays no other. */
export class Responder extends ServerNats {
  readonly #link: Link;
  readonly #service: ServiceName;
  readonly #answer: Answer;
  readonly #replica = randomBytes(8).toString('hex');
  readonly #open = new Set<Subject<string[]>>();
  #subscriptions: Subscription[] = [];
  #heartbeat?: NodeJS.Timeout;
  #onIdle?: () => void;

  constructor(link: Link, service: ServiceName, answer: Answer) {
    super({ serializer });
    this.#link = link;
    this.#service = service;
    this.#answer = answer;
    for (const replica of [ANY, this.#replica])
      this.addHandler(
        subjects.request(service, '*', replica),
        async (calls: WireCall[], context: NatsContext) =>
          this.#take(context.getSubject().split('.')[3]!, calls),
      );
  }

  override async createNatsClient(): Promise<NatsConnection> {
    return this.#link.connection;
  }

  /** Keeps the subscriptions, to drain them: Nest unsubscribes, which drops requests already on their way. */
  override bindEvents(connection: NatsConnection): void {
    this.#subscriptions = [...this.messageHandlers.keys()].map((subject) =>
      connection.subscribe(subject, {
        queue: this.#service,
        callback: this.getMessageHandler(subject) as never,
      }),
    );
    this.#beat();
    this.#heartbeat = setInterval(() => this.#beat(), HEARTBEAT_MS).unref();
  }

  /** The link reports on the connection that they share. */
  override async handleStatusUpdates(): Promise<void> {}

  /** Takes no more requests, and resolves when those already taken are answered. */
  async drain(): Promise<void> {
    const subscriptions = this.#subscriptions.splice(0);
    if (this.#link.up) await Promise.allSettled(subscriptions.map((each) => each.drain()));
    else for (const each of subscriptions) each.unsubscribe();
    await new Promise((resolve) => setImmediate(resolve));
    if (this.#open.size > 0) await new Promise<void>((resolve) => (this.#onIdle = resolve));
  }

  /** Tells the callers of whatever is still unanswered not to wait. */
  abandon(): void {
    clearInterval(this.#heartbeat);
    for (const frames of this.#open) frames.error('stopped');
  }

  #beat(): void {
    if (!this.#link.up) return;
    if (this.#subscriptions.length > 0)
      this.#link.connection.publish(subjects.presence(this.#service), this.#replica);
    for (const frames of this.#open) frames.next([]);
  }

  #take(token: string, calls: WireCall[]): Observable<string[]> {
    const frames = new Subject<string[]>();
    let ready: string[] = [];
    let left = calls.length;
    const flush = (): void => {
      for (const frame of packets(ready, (json) => json.length)) frames.next(frame);
      ready = [];
      if (left > 0) return;
      frames.complete();
      this.#open.delete(frames);
      if (this.#open.size === 0) this.#onIdle?.();
    };
    const answer = async (call: WireCall, index: number): Promise<void> => {
      let json: string;
      try {
        json = this.#link.encode({ index, reply: await this.#answer(token, call) } satisfies WireAnswer);
      } catch (error) {
        const { code, message } =
          error instanceof Problem
            ? error
            : new Problem('internal', `The ${this.#service} service's reply is not JSON.`);
        json = JSON.stringify({ index, code, detail: message } satisfies WireAnswer);
      }
      left--;
      if (ready.push(json) === 1) setImmediate(flush);
    };
    calls.forEach((call, index) => void answer(call, index));
    if (left > 0) this.#open.add(frames);
    return frames;
  }
}
