import { LIMITS, Problem, type Message, type ServiceName } from '@charter/contracts';
import { currentTraceparent } from '@charter/telemetry';
import { EmptyResponseException } from '@nestjs/microservices/errors/empty-response.exception.js';
import type { Link } from './link.ts';
import type { Replicas } from './replicas.ts';
import { ANY, HEARTBEAT_MS, packets, subjects, tokenOf, type WireCall } from './wire.ts';

const TIMEOUT_MS = 5_000;
/** However long a call may take, a replica that has said nothing about it for this long is taken for dead. */
const SILENCE_MS = 20 * HEARTBEAT_MS;

interface Call {
  json: string;
  resolve(reply: unknown): void;
  reject(problem: Problem): void;
  timer: NodeJS.Timeout;
  /** Tells the request that carries it that it has ended. */
  ended?(): void;
}

/** Sends one kind of message. The calls of one turn of the event loop share a request for each replica. */
export class Outbox {
  readonly #link: Link;
  readonly #replicas: Replicas;
  readonly #service: ServiceName;
  readonly #token: string;
  readonly #open = new Set<Call>();
  #waiting = new Map<string, Call[]>();

  constructor(link: Link, replicas: Replicas, { service, name }: { service: ServiceName; name: string }) {
    this.#link = link;
    this.#replicas = replicas;
    this.#service = service;
    this.#token = tokenOf(name);
  }

  call<Request, Reply>(message: Message<Request, Reply>, request: Request): Promise<Reply> {
    return new Promise((resolve, reject) => {
      if (!this.#link.up) throw this.#unavailable('cannot be reached, because NATS is down');
      if (this.#open.size >= LIMITS.callsInFlight)
        throw new Problem(
          'too-many',
          `Too many calls are waiting for the ${this.#service} service. Try again.`,
        );
      const json = this.#link.encode({ trace: currentTraceparent(), request } satisfies WireCall);
      const replica = this.#replicas.pick(message.route?.(request));
      const timer = setTimeout(
        () => this.#fail([call], 'did not answer in time'),
        message.timeout?.(request) ?? TIMEOUT_MS,
      );
      const call: Call = { json, resolve, reject, timer };
      this.#open.add(call);
      if (this.#waiting.size === 0) setImmediate(() => this.#flush());
      const waiting = this.#waiting.get(replica);
      if (waiting) waiting.push(call);
      else this.#waiting.set(replica, [call]);
    });
  }

  /** Their answers cannot arrive, and those not yet sent must never be. */
  abandon(): void {
    this.#fail([...this.#open], 'was cut off from us');
  }

  #flush(): void {
    const waiting = this.#waiting;
    this.#waiting = new Map();
    for (const [replica, calls] of waiting)
      for (const packet of packets(calls, (call) => call.json.length)) this.#send(replica, packet);
  }

  #send(replica: string, candidates: Call[]): void {
    const calls = candidates.filter((call) => this.#open.has(call));
    let left = calls.length;
    if (left === 0) return;
    const silence = setTimeout(() => this.#fail(calls, 'has gone silent'), SILENCE_MS);
    const subject = subjects.request(this.#service, this.#token, replica);
    let unsubscribe = (): void => {};
    const close = (): void => (clearTimeout(silence), unsubscribe());
    const ended = (): void => void (--left === 0 && close());
    for (const call of calls) call.ended = ended;

    const items = calls.map((call) => call.json);
    unsubscribe = this.#link.request(this.#service, subject, items, ({ err, response = [] }) => {
      if (err instanceof EmptyResponseException && replica !== ANY) {
        // NATS says that nobody received it, so it is safe to send again.
        close();
        this.#replicas.forget(replica);
        return this.#send(ANY, calls);
      }
      if (err) return this.#fail(calls, 'is not running');
      silence.refresh();
      for (const answer of response) {
        const call = calls[answer.index];
        if (!call || !this.#end(call)) continue;
        if ('code' in answer) call.reject(new Problem(answer.code, answer.detail));
        else call.resolve(answer.reply);
      }
    });
  }

  #end(call: Call): boolean {
    if (!this.#open.delete(call)) return false;
    clearTimeout(call.timer);
    call.ended?.();
    return true;
  }

  #fail(calls: readonly Call[], why: string): void {
    for (const call of calls) if (this.#end(call)) call.reject(this.#unavailable(why));
  }

  #unavailable(why: string): Problem {
    return new Problem('unavailable', `The ${this.#service} service ${why}. Try again shortly.`);
  }
}
