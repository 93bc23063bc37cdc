import { Bus, LocalBus, type Handler } from '@charter/bus';
import { Problem, type Message } from '@charter/contracts';
import type { Chance } from '../chance.ts';
import { thisHost, type Host } from './scheduler.ts';

const TIMEOUT = 5_000;

/** The probability of each fault, for one message. */
export interface Weather {
  drop: number;
  delay: number;
  repeat: number;
}

export interface Route {
  /** For the counts: bus, append, read and so on. */
  kind: string;
  /** For the trace. */
  about?: string;
  timeout?: number;
  /** Where the request may arrive a second time. */
  again?: () => Host;
}

/** Carries requests and replies between hosts, and loses, delays and repeats some. */
export class Network {
  constructor(
    private readonly chance: Chance,
    public weather: Weather,
    private readonly onFault: (fault: string, about?: string) => void,
  ) {}

  /** Has `answer` run on another host. With no reply in time, the caller cannot know whether it did. */
  ask<Reply>(to: Host, route: Route, answer: () => Reply | Promise<Reply>): Promise<Reply> {
    const from = thisHost();
    return new Promise((resolve, reject) => {
      const timer = from.after(route.timeout ?? TIMEOUT, () =>
        reject(new Problem('unavailable', `${to.name} did not answer.`)),
      );
      const reply = (settle: () => void) =>
        this.carry(from, route, 'reply', () => ((timer.cancelled = true), settle()));
      const arrive = () =>
        void Promise.try(answer).then(
          (value) => reply(() => resolve(value)),
          (error) => reply(() => reject(error)),
        );
      this.carry(to, route, 'request', arrive);
      if (!route.again || !this.chance.happens(this.weather.repeat)) return;
      this.onFault(`${route.kind} request repeated`, route.about);
      route.again().after(this.chance.happens(0.5) ? this.chance.fraction() * 4 : this.lateness(), arrive);
    });
  }

  private carry(to: Host, { kind, about }: Route, leg: string, deliver: () => void): void {
    const { chance, weather } = this;
    if (chance.happens(weather.drop)) return this.onFault(`${kind} ${leg} lost`, about);
    const late = chance.happens(weather.delay);
    if (late) this.onFault(`${kind} ${leg} delayed`, about);
    to.after(late ? this.lateness() : chance.fraction() * 2, deliver);
  }

  /** From a moment to longer than callers wait. */
  private lateness(): number {
    return 8_000 ** this.chance.fraction();
  }
}

/** A replica's end of the bus. Requests and replies cross as JSON, and any replica of a service may get one. */
export class SimulatedBus extends Bus {
  private static readonly ends = new WeakMap<Host, LocalBus>();
  private readonly local = new LocalBus();

  constructor(
    private readonly network: Network,
    private readonly replicaOf: (service: string) => Host,
  ) {
    super();
    SimulatedBus.ends.set(thisHost(), this.local);
  }

  handle<Request, Reply>(message: Message<Request, Reply>, handler: Handler<Request, Reply>): void {
    this.local.handle(message, handler);
  }

  async call<Request, Reply>(message: Message<Request, Reply>, request: Request): Promise<Reply> {
    const json = JSON.stringify(request);
    const again = () => this.replicaOf(message.service);
    const route = { kind: 'bus', about: message.name, timeout: message.timeout?.(request), again };
    const answer = () =>
      SimulatedBus.ends.get(thisHost())!.call(message, JSON.parse(json)).then(JSON.stringify);
    return JSON.parse(await this.network.ask(again(), route, answer));
  }
}
