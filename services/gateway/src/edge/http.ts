import { httpStatusOf, LIMITS, Problem, verbs, type ActionView, type Verb } from '@charter/contracts';
import { span, withTraceparent } from '@charter/telemetry';
import { Injectable, type OnModuleInit } from '@nestjs/common';
import { HttpAdapterHost } from '@nestjs/core';
import type { FastifyError, FastifyInstance, FastifyReply, FastifyRequest } from 'fastify';
import { browserTokenOf } from '../identity/browser.ts';
import { Admission } from './admission.ts';
import { Dispatcher, type Visit } from './dispatcher.ts';
import { hasQuery, openApiDocument } from './openapi.ts';

const ALL_VERBS = Object.values(verbs) as Verb[];
const ANSWERS_WITH_ACTION = new Set<unknown>([verbs.act, verbs.wait]);

function header(request: FastifyRequest, name: string): string | undefined {
  const value = request.headers[name];
  return typeof value === 'string' && value !== '' ? value : undefined;
}

export function visitOf(request: FastifyRequest): Visit {
  const { authorization } = request.headers;
  return {
    token: authorization ? /^Bearer +(\S+)$/i.exec(authorization)?.[1] : browserTokenOf(request.raw),
    request: request.raw,
    workspace: header(request, 'charter-workspace'),
    hungUp: () => request.socket.destroyed,
  };
}

function inputOf(verb: Verb, request: FastifyRequest): unknown {
  const fields = hasQuery(verb) ? request.query : (request.body ?? {});
  if (typeof fields !== 'object' || Array.isArray(fields))
    throw new Problem('invalid', 'The body must be a JSON object.');
  const idempotencyKey =
    'idempotencyKey' in verb.input.shape ? header(request, 'idempotency-key') : undefined;
  return { ...fields, ...(request.params as object), ...(idempotencyKey && { idempotencyKey }) };
}

/** Fastify's own refusals, in our words. They never quote the body. */
function problemOf(error: unknown, request: FastifyRequest): unknown {
  const { statusCode = 500 } = Object(error) as FastifyError;
  if (error instanceof Problem || statusCode >= 500) return error;
  if (statusCode === 413)
    return new Problem('too-large', `The body may be at most ${request.routeOptions.bodyLimit} bytes.`);
  if (statusCode === 415) return new Problem('invalid', 'Send JSON, with `Content-Type: application/json`.');
  return new Problem('invalid', 'The body is not valid JSON.');
}

/** The HTTP door: one route for each verb. */
@Injectable()
export class HttpDoor implements OnModuleInit {
  constructor(
    private readonly host: HttpAdapterHost,
    private readonly dispatcher: Dispatcher,
    private readonly admission: Admission,
  ) {}

  onModuleInit(): void {
    const server = this.host.httpAdapter.getInstance<FastifyInstance>();
    server.setErrorHandler((error, request, reply) => this.refuse(reply, problemOf(error, request)));
    server.setNotFoundHandler(({ method }, reply) =>
      this.refuse(
        reply,
        new Problem('not-found', `No route answers this ${method}. /openapi.json lists them.`),
      ),
    );

    let document: string | undefined;
    server.get('/openapi.json', (_, reply) =>
      reply.type('application/json').send((document ??= JSON.stringify(openApiDocument(ALL_VERBS)))),
    );

    void server.register((api, _, done) => {
      const parseJson = api.getDefaultJsonParser('error', 'error');
      api.removeAllContentTypeParsers();
      api.addContentTypeParser('application/json', { parseAs: 'string' }, (request, body, parsed) =>
        body === '' ? parsed(null, {}) : void parseJson(request, body as string, parsed),
      );
      for (const verb of ALL_VERBS) this.route(api, verb);
      done();
    });
  }

  private route(api: FastifyInstance, verb: Verb): void {
    const { method, path: url, bodyLimit = LIMITS.requestBytes } = verb;
    const name = `${method} ${url}`;
    const attributes = { 'http.request.method': method, 'http.route': url };
    const isAction = ANSWERS_WITH_ACTION.has(verb);
    api.route({
      method,
      url,
      bodyLimit,
      preParsing: this.admission.meter((request) => this.admission.holderOf(visitOf(request))),
      handler: async (request, reply) => {
        const visit = visitOf(request);
        const invoke = (): Promise<unknown> =>
          this.admission.serve(request, visit, () =>
            this.dispatcher.invoke(verb, inputOf(verb, request), visit),
          );
        const output = await withTraceparent(header(request, 'traceparent'), () =>
          span(name, attributes, invoke, { kind: 'server' }),
        );
        if (isAction) reply.statusCode = httpStatusOf((output as ActionView).state);
        return output;
      },
    });
  }

  private refuse(reply: FastifyReply, error: unknown): void {
    const problem = this.dispatcher.explain(error);
    if (problem.code === 'unauthenticated') reply.header('www-authenticate', 'Bearer');
    if (problem.code === 'unavailable' || problem.code === 'too-many') reply.header('retry-after', '1');
    reply.code(problem.status).type('application/problem+json').send(JSON.stringify(problem));
  }
}
