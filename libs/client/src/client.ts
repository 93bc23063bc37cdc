import { httpTransport } from './http-transport.ts';
import { routes } from './routes.baked.ts';
import type { Input, Output, VerbKey } from './verb-types.ts';
import { toRequest, type HttpReply, type Transport } from './wire.ts';

export type ClientOptions = ({ url: string } | { transport: Transport }) & {
  /** Left out only where the transport itself identifies the caller. */
  token?: string;
  workspace?: string;
};

type Arguments<Fields> =
  Record<never, never> extends Fields
    ? [input?: Fields, signal?: AbortSignal]
    : [input: Fields, signal?: AbortSignal];

/** One method for each verb. An action that was denied or failed is a reply with that `state`, not an error. */
export type Client = { [Key in VerbKey]: (...args: Arguments<Input<Key>>) => Promise<Output<Key>> };

/** The server's refusal of a request. */
export class CharterError extends Error {
  readonly status: number;
  /** Such as `unauthenticated`, `forbidden`, `invalid` or `not-found`; `unexpected` if the reply was not Charter's. */
  readonly code: string;
  /** The RFC 9457 document. */
  readonly problem: object;

  constructor(problem: { status: number; code: string; detail: string }) {
    super(problem.detail);
    this.name = 'CharterError';
    this.status = problem.status;
    this.code = problem.code;
    this.problem = problem;
  }
}

function jsonIn({ contentType, body }: HttpReply): Record<string, unknown> | undefined {
  try {
    return /^application\/(problem\+)?json\b/.test(contentType) ? (JSON.parse(body) ?? undefined) : undefined;
  } catch {
    return undefined;
  }
}

function answerOf(reply: HttpReply): unknown {
  const { status } = reply;
  const json = jsonIn(reply);
  if (json && reply.contentType.includes('problem')) {
    throw new CharterError({ status, code: 'unexpected', detail: `HTTP ${status}`, ...json });
  }
  if (json && (status < 300 || typeof json.state === 'string')) return json;
  const detail = `The reply (HTTP ${status}) did not come from Charter. Check the address, and any proxy before it.`;
  throw new CharterError({ status, code: 'unexpected', detail });
}

export function createClient(options: ClientOptions): Client {
  const transport = 'transport' in options ? options.transport : httpTransport(options.url);
  const methods = Object.entries(routes).map(([key, route]) => [
    key,
    async (input: object = {}, signal?: AbortSignal) => {
      const request = toRequest(route, input);
      if (options.token !== undefined) request.headers.authorization = `Bearer ${options.token}`;
      if (options.workspace !== undefined) request.headers['charter-workspace'] = options.workspace;
      return answerOf(await transport(request, signal));
    },
  ]);
  return Object.fromEntries(methods) as Client;
}
