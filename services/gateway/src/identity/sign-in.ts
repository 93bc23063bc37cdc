import { Injectable, type OnModuleInit } from '@nestjs/common';
import { HttpAdapterHost } from '@nestjs/core';
import type { FastifyInstance } from 'fastify';
import { Charters } from '../catalogue/charters.ts';

/** Tells `charter login`, which has no token yet, where people sign in. None of it is secret. */
@Injectable()
export class SignIn implements OnModuleInit {
  constructor(
    private readonly host: HttpAdapterHost,
    private readonly charters: Charters,
  ) {}

  onModuleInit(): void {
    this.host.httpAdapter.getInstance<FastifyInstance>().get('/.well-known/charter', async () => {
      const { issuer, audience, clientId } = (await this.charters.refresh()).charter.oidc ?? {};
      return { provider: clientId && { issuer, audience, clientId } };
    });
  }
}
