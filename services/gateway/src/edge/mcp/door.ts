import { LIMITS, Problem, verbs, type SessionCaller, type Verb } from '@charter/contracts';
import { toWebRequest } from '@modelcontextprotocol/node';
import { ProtocolError, ProtocolErrorCode, type CallToolResult } from '@modelcontextprotocol/server';
import { Injectable, type OnModuleInit } from '@nestjs/common';
import { HttpAdapterHost } from '@nestjs/core';
import type { FastifyInstance, FastifyReply, FastifyRequest } from 'fastify';
import { Authenticator } from '../../identity/authenticator.ts';
import { Admission } from '../admission.ts';
import { Dispatcher, type Visit } from '../dispatcher.ts';
import { visitOf } from '../http.ts';
import { originGuard } from './origin.ts';
import { isPlainResult } from './results.ts';
import { answer, type Offering } from './server.ts';
import { plainCallOf, replyTo } from './short-path.ts';
import { OFFERS, Tools, type Offer } from './tools.ts';

const PATH = '/mcp';

function offerOf(request: FastifyRequest): Offer {
  const { tools = 'auto' } = request.query as { tools?: Offer };
  if (!OFFERS.includes(tools)) throw new Problem('invalid', `\`tools\` is one of: ${OFFERS.join(', ')}.`);
  return tools;
}

/** The MCP door, for sessions only. */
@Injectable()
export class McpDoor implements OnModuleInit {
  private readonly checkOrigin = originGuard(process.env.CHARTER_PUBLIC_URL);

  constructor(
    private readonly host: HttpAdapterHost,
    private readonly dispatcher: Dispatcher,
    private readonly authenticator: Authenticator,
    private readonly tools: Tools,
    private readonly admission: Admission,
  ) {}

  onModuleInit(): void {
    const server = this.host.httpAdapter.getInstance<FastifyInstance>();
    const preParsing = this.admission.meter((request) => this.admission.holderOf(visitOf(request)));
    server.post(PATH, { bodyLimit: LIMITS.requestBytes, preParsing }, (request, reply) => {
      const visit = visitOf(request);
      return this.admission.serve(request, visit, () => this.serve(request, reply, visit));
    });
    server.route({
      method: ['GET', 'DELETE'],
      url: PATH,
      handler: (_, reply) => reply.code(405).header('allow', 'POST').send(),
    });
  }

  private async serve(request: FastifyRequest, reply: FastifyReply, visit: Visit): Promise<unknown> {
    this.checkOrigin(request.raw);
    visit.joinsRepeats = true;
    const traceparent = request.headers.traceparent as string | undefined;
    const plain = plainCallOf(request.body, request.headers);
    // Every call checks its session again, so one that is only recognised will do.
    const caller = (plain && this.authenticator.recognise(visit)) || (await this.identify(visit, !!plain));

    let outcome: Promise<CallToolResult> | undefined;
    if (plain) {
      outcome = this.tools.call(plain.params, caller, visit, traceparent);
      const result = await outcome.catch((error: unknown) => {
        if (!(error instanceof ProtocolError)) throw error;
      });
      if (isPlainResult(result)) {
        reply.type('application/json');
        return replyTo(plain, result);
      }
    }

    const offer = offerOf(request);
    const offering: Offering = {
      tools: () => this.explained(this.tools.list(caller, offer)),
      // A call that was made above is only encoded here.
      call: (call) => outcome ?? this.tools.call(call, caller, visit, traceparent),
      constitution: () => this.explained(this.constitution(visit)),
    };
    const body = request.body ?? null;
    return answer(await toWebRequest(request.raw, body), body, offering);
  }

  private async identify(visit: Visit, mayWait: boolean): Promise<SessionCaller> {
    const caller = await this.authenticator.identify(visit);
    if (caller.kind !== 'session') {
      throw new Problem(
        'forbidden',
        "MCP is for an agent's session. Use `charter connect`, or the token that `charter spawn` prints.",
      );
    }
    if (caller.timedOut && !mayWait)
      throw new Problem('unauthenticated', 'This session has timed out. Spawn a new one.');
    return caller;
  }

  private async constitution(visit: Visit): Promise<string> {
    return ((await this.dispatcher.invoke(verbs.prompt as Verb, {}, visit)) as { text: string }).text;
  }

  /** The SDK would pass an unexpected error's own text to the client. */
  private explained<Value>(answering: Promise<Value>): Promise<Value> {
    return answering.catch((error: unknown) => {
      throw new ProtocolError(ProtocolErrorCode.InternalError, this.dispatcher.explain(error).message);
    });
  }
}
