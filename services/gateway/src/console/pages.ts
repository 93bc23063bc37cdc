import { fileURLToPath } from 'node:url';
import fastifyStatic from '@fastify/static';
import { Injectable, type OnModuleInit } from '@nestjs/common';
import { HttpAdapterHost } from '@nestjs/core';
import type { FastifyInstance } from 'fastify';

/** The build puts the console beside the folder of chunks, one of which holds this file. */
const ROOT = fileURLToPath(new URL('../console', import.meta.url));

const HEADERS = {
  'content-security-policy': [
    "default-src 'none'",
    ...['script', 'style', 'font', 'img', 'connect'].map((kind) => `${kind}-src 'self'`),
    "base-uri 'none'",
    "form-action 'none'",
    "frame-ancestors 'none'",
    "require-trusted-types-for 'script'",
    "trusted-types 'none'",
  ].join('; '),
  'cross-origin-opener-policy': 'same-origin',
  'cross-origin-resource-policy': 'same-origin',
  'referrer-policy': 'no-referrer',
  'x-content-type-options': 'nosniff',
};

/** Serves the console's files. They hold no data, so they need no token. */
@Injectable()
export class ConsolePages implements OnModuleInit {
  constructor(private readonly host: HttpAdapterHost) {}

  onModuleInit(): void {
    void this.host.httpAdapter.getInstance<FastifyInstance>().register(async (pages) => {
      pages.addHook('onRequest', async (_, reply) => void reply.headers(HEADERS));
      // Every asset has its hash in its name.
      await pages.register(fastifyStatic, {
        root: `${ROOT}/assets`,
        prefix: '/assets/',
        index: false,
        preCompressed: true,
        immutable: true,
        maxAge: '1y',
      });
      // The page keeps its size from one release to the next, and an installer may keep its date too.
      const fresh = { immutable: false, maxAge: 0, etag: false, lastModified: false };
      pages.get('/', (_, reply) => reply.sendFile('index.html', ROOT, fresh));
    });
  }
}
