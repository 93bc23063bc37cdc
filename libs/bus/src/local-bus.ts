import { Problem, type Message } from '@charter/contracts';
import { logger } from '@charter/telemetry';
import { Bus, type Handler } from './bus.ts';

/** Calls the handler directly. With no network in between, nothing is lost, so nothing times out. */
export class LocalBus extends Bus {
  readonly #handlers = new Map<string, Map<string, Handler<never, unknown>>>();

  handle<Request, Reply>(message: Message<Request, Reply>, handler: Handler<Request, Reply>): void {
    const { service, name } = message;
    const handlers = this.#handlers.get(service) ?? new Map<string, Handler<never, unknown>>();
    if (handlers.has(name)) throw new Error(`${service} already handles "${name}"`);
    this.#handlers.set(service, handlers.set(name, handler));
  }

  async call<Request, Reply>(message: Message<Request, Reply>, request: Request): Promise<Reply> {
    const { service, name } = message;
    const handler = this.#handlers.get(service)?.get(name) as Handler<Request, Reply> | undefined;
    if (!handler)
      throw new Problem('unavailable', `The ${service} service is not answering "${name}". Try again.`);
    try {
      return await handler(request);
    } catch (err) {
      if (err instanceof Problem) throw err;
      // Its text may quote arguments or addresses, so it goes to the log and no further.
      logger.error({ err, service, request: name }, 'A request failed unexpectedly');
      throw new Problem('internal', `The ${service} service failed unexpectedly. Its log has the cause.`);
    }
  }
}
