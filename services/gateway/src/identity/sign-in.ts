import { Bus } from '@charter/bus';
import { hashToken, newMemberToken, policy, Problem, verbs } from '@charter/contracts';
import type { Provider } from '@charter/oidc';
import { Injectable, type OnModuleInit } from '@nestjs/common';
import { HttpAdapterHost } from '@nestjs/core';
import type { FastifyInstance, FastifyReply, FastifyRequest } from 'fastify';
import { Charters } from '../catalogue/charters.ts';
import { Dispatcher } from '../edge/dispatcher.ts';
import { Authenticator } from './authenticator.ts';
import { cookieFor, cookieOf, joinHalves, publicUrlOf } from './browser.ts';

const FLOW_LASTS = 10 * 60_000;

/** Gives the address to send the browser on to. */
type Step = (request: FastifyRequest, reply: FastifyReply) => Promise<string>;

/** Signs browsers in, and tells `charter login` where people sign in. None of these routes takes a token. */
@Injectable()
export class SignIn implements OnModuleInit {
  constructor(
    private readonly host: HttpAdapterHost,
    private readonly bus: Bus,
    private readonly charters: Charters,
    private readonly dispatcher: Dispatcher,
    private readonly authenticator: Authenticator,
  ) {}

  onModuleInit(): void {
    const server = this.host.httpAdapter.getInstance<FastifyInstance>();
    server.get('/.well-known/charter', async () => ({ provider: await this.provider() }));

    this.dispatcher.handle(verbs.console, async (asked, { request }) => {
      const link = await this.bus.call(verbs.console, asked);
      return { ...link, url: new URL(link.url, publicUrlOf(request!)).href };
    });

    this.route(server, '/sign-in', (request, reply) =>
      this.redeem(new URL(request.url, publicUrlOf(request.raw)), request, reply),
    );

    this.route(server, '/sign-in/provider', async ({ raw }, reply) => {
      const { departFor } = await import('./provider-flow.ts');
      const { url, memo } = await departFor(
        await this.requireProvider(),
        new URL('sign-in/callback', publicUrlOf(raw)),
      );
      // Lax, as the browser must bring it back from the provider's site.
      reply.header(
        'set-cookie',
        cookieFor(raw, 'flow', { value: memo, sameSite: 'lax', expires: new Date(Date.now() + FLOW_LASTS) }),
      );
      return url.href;
    });

    this.route(server, '/sign-in/callback', async (request, reply) => {
      const { arriveFrom } = await import('./provider-flow.ts');
      const home = publicUrlOf(request.raw);
      const token = await arriveFrom(
        await this.requireProvider(),
        new URL(request.url, home),
        cookieOf(request.raw, 'flow'),
      );
      const caller = await this.authenticator.identify({ token });
      if (caller.kind !== 'member') throw new Problem('forbidden', 'The console is for people.');
      const link = await this.bus.call(verbs.console, { caller, input: {} });
      return this.redeem(new URL(link.url, home), request, reply);
    });
  }

  /** A refusal goes to the console's sign-in page, which shows it. */
  private route(server: FastifyInstance, path: string, step: Step): void {
    server.get(path, { exposeHeadRoute: false }, async (request, reply) => {
      const next = await step(request, reply).catch(
        (error: unknown) => `/#${new URLSearchParams({ refused: this.dispatcher.explain(error).message })}`,
      );
      return reply
        .header('cache-control', 'no-store')
        .header('referrer-policy', 'no-referrer')
        .redirect(next, 303);
    });
  }

  /** The key travels in the fragment, which browsers send to no server. */
  private async redeem(link: URL, { raw }: FastifyRequest, reply: FastifyReply): Promise<string> {
    const [value, key] = [newMemberToken(), newMemberToken()];
    const { expiresAt } = await this.bus.call(policy.redeemLink, {
      link: hashToken(link.searchParams.get('code') ?? ''),
      token: hashToken(joinHalves(value, key)),
    });
    reply.header(
      'set-cookie',
      cookieFor(raw, 'session', { value, sameSite: 'strict', expires: new Date(expiresAt) }),
    );
    return `/#key=${key}`;
  }

  private async provider(): Promise<Provider | undefined> {
    const { oidc } = (await this.charters.refresh()).charter;
    return oidc?.clientId
      ? { issuer: oidc.issuer, audience: oidc.audience, clientId: oidc.clientId }
      : undefined;
  }

  private async requireProvider(): Promise<Provider> {
    const provider = await this.provider();
    if (provider) return provider;
    throw new Problem(
      'not-found',
      'The charter gives no identity.oidc.client_id. Run `charter console` for a link.',
    );
  }
}
