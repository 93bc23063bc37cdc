export type ServiceName = 'gateway' | 'policy' | 'decision-queue' | 'dialectic' | 'memory' | 'post-mortem';

/** One kind of request that one service answers. Requests and replies are plain JSON. */
export interface Message<Request, Reply> {
  readonly service: ServiceName;
  readonly name: string;
  /** Requests with the same key prefer the same replica. Correctness never depends on it. */
  route?(request: Request): string;
  /** How long a caller waits for the reply, in milliseconds, where that is not the bus's default. */
  timeout?(request: Request): number;
  /** Carries the types; never set. */
  readonly types?: { request: Request; reply: Reply };
}

export type RequestOf<M> = M extends Message<infer Request, unknown> ? Request : never;

export function message<Request, Reply>(
  service: ServiceName,
  name: string,
  options: Pick<Message<Request, Reply>, 'route' | 'timeout'> = {},
): Message<Request, Reply> {
  return { service, name, ...options };
}
