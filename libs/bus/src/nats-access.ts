import type { NatsConnection } from '@nats-io/transport-node';

/** The service's own connection to NATS. Embedded there is none, so inject it with `@Optional()`. */
export abstract class NatsAccess {
  abstract readonly connection: NatsConnection;
  /** The `apiPrefix` for JetStream, which lives in an account of its own. */
  readonly jetStreamPrefix: string = 'charter.jetstream';
}
