import type { IncomingMessage } from 'node:http';
import { Bus } from '@charter/bus';
import { Problem, verbs, type Caller, type Message, type Verb } from '@charter/contracts';
import { logger, setLogRedactor } from '@charter/telemetry';
import { Secrets } from '@charter/vault';
import { Injectable } from '@nestjs/common';
import { Authenticator, type Presented } from '../identity/authenticator.ts';
import { parseInput } from '../rules/input.ts';

/** One request at one of the doors. */
export interface Visit extends Presented {
  /** Left out where the request did not come over HTTP. */
  request?: IncomingMessage;
  /** Whether the caller has gone, and so will not get the reply. */
  hungUp(): boolean;
  /** Set at a door whose clients retry without an idempotency key. */
  joinsRepeats?: boolean;
}

type Handler<Request, Reply> = (request: Request, visit: Visit) => Promise<Reply>;

/** Policy checks the session as part of answering these, so asking it first would only double the work. */
const SELF_CHECKING = new Set<unknown>([verbs.act, verbs.can]);

const WHO: Record<Caller['kind'], string> = {
  member: 'a member',
  session: "an agent's session",
  workload: 'a workload',
};

/** What every door does with a verb: identify the caller, check the input, and hand it to its service. */
@Injectable()
export class Dispatcher {
  private readonly handlers = new Map<unknown, Handler<never, unknown>>();

  constructor(
    private readonly bus: Bus,
    private readonly authenticator: Authenticator,
    private readonly secrets: Secrets,
  ) {
    setLogRedactor((line) => secrets.redactor.redact(line));
  }

  /** Answers a verb in the gateway. These stay off the bus, so no other service can make up a caller for them. */
  handle<Request, Reply>(
    verb: Message<Request, Reply>,
    handler: Handler<NoInfer<Request>, NoInfer<Reply>>,
  ): void {
    this.handlers.set(verb, handler);
  }

  async invoke(verb: Verb, raw: unknown, visit: Visit): Promise<unknown> {
    const caller =
      (SELF_CHECKING.has(verb) && this.authenticator.recognise(visit)) ||
      (await this.authenticator.identify(visit));
    checkCaller(verb, caller);
    const input = parseInput(verb, raw);
    if (verb.name !== verbs.setSecret.name && this.secrets.redactor.contains(input)) {
      throw new Problem(
        'invalid',
        'The request holds one of the secrets that Charter keeps, so it was refused. Charter adds credentials itself.',
      );
    }
    const handler = this.handlers.get(verb);
    return handler ? handler({ caller, input } as never, visit) : this.bus.call(verb, { caller, input });
  }

  /** What a caller may be told of an error. */
  explain(error: unknown): Problem {
    if (error instanceof Problem) return new Problem(error.code, this.secrets.redactor.redact(error.message));
    logger.error({ err: error }, 'A request failed unexpectedly');
    return new Problem('internal', "Charter failed unexpectedly. The gateway's log has the cause.");
  }
}

function checkCaller(verb: Verb, caller: Caller): void {
  if (caller.kind === 'session' && caller.timedOut && verb.name !== verbs.wait.name) {
    throw new Problem(
      'unauthenticated',
      'This session has timed out. It can still wait for its actions; for anything else, spawn a new one.',
    );
  }
  if (verb.callers.includes(caller.kind)) return;
  const advice = verb.callers.includes('session')
    ? ' Start one with `charter spawn`, and use its token.'
    : '';
  throw new Problem(
    'forbidden',
    `\`${verb.name}\` is for ${verb.callers.map((kind) => WHO[kind]).join(' or ')}.${advice}`,
  );
}
