import { NatsAccess } from '@charter/bus';
import { LIMITS, Problem } from '@charter/contracts';
import { Lifecycle } from '@charter/hosting';
import { logger, span, withTraceparent } from '@charter/telemetry';
import type { Msg } from '@nats-io/transport-node';
import { Injectable, Optional, type OnModuleInit } from '@nestjs/common';
import { HttpAdapterHost } from '@nestjs/core';
import type { FastifyInstance } from 'fastify';
import { Admission, HOOKS } from '../edge/admission.ts';
import { Dispatcher } from '../edge/dispatcher.ts';
import type { Address } from '../rules/filing.ts';
import type { Arrival } from '../rules/proofs-of-origin.ts';
import { Intake } from './intake.ts';

const ROUTE = '/hooks/:workspace/:source';
const PREFIX = 'charter.signals.';
const MOST_IN_HAND = 1_024;

/** The two doors by which signals come in. Each answers only once they are durable. */
@Injectable()
export class Hooks implements OnModuleInit {
  private readonly inHand = new Set<Promise<void>>();

  constructor(
    private readonly host: HttpAdapterHost,
    private readonly dispatcher: Dispatcher,
    private readonly intake: Intake,
    private readonly admission: Admission,
    private readonly lifecycle: Lifecycle,
    @Optional() private readonly nats?: NatsAccess,
  ) {}

  onModuleInit(): void {
    void this.host.httpAdapter.getInstance<FastifyInstance>().register((hooks, _, done) => {
      hooks.removeAllContentTypeParsers();
      hooks.addContentTypeParser('*', { parseAs: 'buffer' }, (_request, body, parsed) => parsed(null, body));
      hooks.route<{ Params: Address; Body?: Buffer }>({
        method: 'POST',
        url: ROUTE,
        bodyLimit: LIMITS.signalBytes,
        onRequest: async ({ params, headers }) => this.intake.admit(params, headers as Arrival['headers']),
        preParsing: this.admission.meter(() => HOOKS),
        handler: (request) =>
          this.admission.holding(request, () =>
            this.receive(`POST ${ROUTE}`, request.params, {
              headers: request.headers as Arrival['headers'],
              body: request.body ?? Buffer.alloc(0),
            }),
          ),
      });
      done();
    });

    const subscription = this.nats?.connection.subscribe(`${PREFIX}>`, {
      queue: 'intake',
      callback: (err, message) => {
        if (err) return logger.error({ err }, 'Signals over NATS have stopped');
        const answered = this.answer(message).finally(() => this.inHand.delete(answered));
        this.inHand.add(answered);
      },
    });
    this.lifecycle.onDrain(async () => {
      subscription?.unsubscribe();
      await Promise.all(this.inHand);
    });
  }

  private receive(name: string, address: Address, arrival: Arrival): Promise<object> {
    return withTraceparent(arrival.headers.traceparent, () =>
      span(name, {}, () => this.intake.receive(address, arrival), { kind: 'server' }),
    );
  }

  private async answer(message: Msg): Promise<void> {
    const reply = await this.take(message).catch((error: unknown) => this.dispatcher.explain(error));
    try {
      if (!message.respond(JSON.stringify(reply)) && reply instanceof Problem)
        logger.warn(
          { cause: reply.message },
          'A signal over NATS was refused, and its sender asked for no reply',
        );
    } catch (err) {
      logger.warn({ err }, 'A signal over NATS could not be acknowledged');
    }
  }

  private async take({ subject, headers: given, data: body }: Msg): Promise<object> {
    if (this.inHand.size >= MOST_IN_HAND)
      throw new Problem('too-many', 'Too many signals are in hand. Retry.');
    if (body.length > LIMITS.signalBytes)
      throw new Problem('too-large', `The body may be at most ${LIMITS.signalBytes} bytes.`);
    const dot = subject.lastIndexOf('.');
    const address = { workspace: subject.slice(PREFIX.length, dot), source: subject.slice(dot + 1) };
    const headers = Object.fromEntries(
      given?.keys().map((name) => [name.toLowerCase(), given.get(name)]) ?? [],
    );
    await this.intake.admit(address, headers);
    return this.receive('receive signal', address, { headers, body });
  }
}
