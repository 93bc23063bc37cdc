import type { Message } from '@charter/contracts';

export type Handler<Request, Reply> = (request: Request) => Promise<Reply> | Reply;

/**
 * Carries commands and queries between services. A `Problem` that a handler throws reaches the caller as it
 * is. A service that is down or silent gives the problem `unavailable`; the request may still have run.
 * Neither side may change a request or a reply after handing it over.
 */
export abstract class Bus {
  /** Services register their handlers in `onModuleInit`, before the bus starts to deliver. */
  abstract handle<Request, Reply>(
    message: Message<Request, Reply>,
    handler: Handler<NoInfer<Request>, NoInfer<Reply>>,
  ): void;

  abstract call<Request, Reply>(message: Message<Request, Reply>, request: NoInfer<Request>): Promise<Reply>;
}
