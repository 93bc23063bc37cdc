import { Transform, type Readable } from 'node:stream';
import { LIMITS, Problem } from '@charter/contracts';
import { Injectable } from '@nestjs/common';
import type { FastifyReply, FastifyRequest, preParsingHookHandler } from 'fastify';
import { Authenticator } from '../identity/authenticator.ts';
import { Rates, Shares } from '../rules/shares.ts';
import type { Visit } from './dispatcher.ts';

/** Everyone whose token this gateway has not yet seen to be good. */
const STRANGERS = '';
/** Until a webhook's body has been read, its sender could be anyone, so all have one share. */
export const HOOKS = '/hooks';
/** Keeps strangers to less than a session's queue in policy holds, since a guessed token can name any session. */
const STRANGER_WEIGHT = LIMITS.callsInFlight / 2 / LIMITS.strangersInFlight;

/** The bytes of one large body, which are held until its request has been dealt with. */
interface Load {
  holder: string;
  bytes: number;
  inHand: boolean;
}

function rateFrom(setting: string | undefined): number {
  if (!setting?.trim()) return LIMITS.requestsPerSecond;
  if (/^\s*[1-9]\d*\s*$/.test(setting)) return Number(setting);
  throw new Problem('invalid', 'CHARTER_REQUESTS_PER_SECOND must be a whole number above 0, such as 500.');
}

function isSmall({ headers }: FastifyRequest): boolean {
  return !headers['transfer-encoding'] && Number(headers['content-length'] ?? 0) <= LIMITS.smallBodyBytes;
}

/** Shares the gateway among its callers, so that none can crowd out the others or use up its memory. */
@Injectable()
export class Admission {
  private readonly rates = new Rates(rateFrom(process.env.CHARTER_REQUESTS_PER_SECOND));
  private readonly requests = new Shares(LIMITS.callsInFlight);
  private readonly bytes = new Shares(LIMITS.bodyBytesInFlight);
  private readonly loads = new WeakMap<FastifyRequest, Load>();

  constructor(private readonly authenticator: Authenticator) {}

  /** Who a request's body is counted against. It refuses a bad token, so a stranger's large body is never read. */
  async holderOf(visit: Visit): Promise<string> {
    const known = this.authenticator.holderOf(visit);
    if (known) return known;
    await this.counted(visit, () => this.authenticator.identify(visit));
    return this.authenticator.holderOf(visit) ?? STRANGERS;
  }

  /** A route's hook that counts a large body as it arrives. */
  meter(holderOf: (request: FastifyRequest) => string | Promise<string>): preParsingHookHandler {
    return (request, reply, payload, done) => {
      if (isSmall(request)) return done(null, payload);
      Promise.try(holderOf, request).then(
        (holder) => done(null, this.metered(request, reply, payload, holder)),
        (error: Error) => done(error),
      );
    };
  }

  /** Answers a request within its caller's rate and share. */
  serve<Reply>(request: FastifyRequest, visit: Visit, work: () => Promise<Reply>): Promise<Reply> {
    return this.holding(request, () => this.counted(visit, work));
  }

  /** Keeps a body counted while it is worked on, even if its sender hangs up. */
  holding<Reply>(request: FastifyRequest, work: () => Promise<Reply>): Promise<Reply> {
    const load = this.loads.get(request);
    if (!load) return work();
    load.inHand = true;
    return Promise.try(work).finally(() => this.unload(load));
  }

  private async counted<Reply>(visit: Visit, work: () => Promise<Reply>): Promise<Reply> {
    const holder = this.authenticator.holderOf(visit) ?? STRANGERS;
    // A rate for strangers would let a flood lock out every new token.
    if (holder !== STRANGERS && !this.rates.allows(holder, performance.now()))
      throw new Problem(
        'too-many',
        `You may send ${this.rates.most} requests a second. Slow down and retry.`,
      );
    const weight = holder === STRANGERS ? STRANGER_WEIGHT : 1;
    if (!this.requests.take(holder, weight))
      throw new Problem('too-many', 'Too many requests are under way. Wait for some of yours, then retry.');
    try {
      return await work();
    } finally {
      this.requests.release(holder, weight);
    }
  }

  private metered(request: FastifyRequest, reply: FastifyReply, payload: Readable, holder: string): Readable {
    const load: Load = { holder, bytes: 0, inHand: false };
    this.loads.set(request, load);
    const counter = new Transform({
      transform: (chunk: Buffer, _, next) => {
        if (!this.bytes.take(holder, chunk.length))
          return next(new Problem('too-many', 'Too many large bodies are under way. Send fewer at once.'));
        load.bytes += chunk.length;
        next(null, chunk);
      },
    });
    const abandon = (): void => {
      counter.destroy();
      if (!load.inHand) this.unload(load);
    };
    if (request.socket.destroyed) abandon();
    else reply.raw.once('close', abandon);
    // What is left of a refused body is thrown away, so that its sender gets as far as reading the refusal.
    counter.on('error', () => payload.unpipe(counter).resume());
    return payload.pipe(counter);
  }

  private unload(load: Load): void {
    this.bytes.release(load.holder, load.bytes);
    load.bytes = 0;
  }
}
