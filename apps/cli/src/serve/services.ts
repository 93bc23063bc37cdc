import type { Type } from '@nestjs/common';

/** Every service that exists. Embedded runs them all; `charter serve NAME` runs one. */
export const SERVICES = {
  policy: async () => (await import('@charter/policy')).PolicyModule,
  'decision-queue': async () => (await import('@charter/decision-queue')).DecisionQueueModule,
  dialectic: async () => (await import('@charter/dialectic')).DialecticModule,
  memory: async () => (await import('@charter/memory')).MemoryModule,
  'post-mortem': async () => (await import('@charter/post-mortem')).PostMortemModule,
  gateway: async () => (await import('@charter/gateway')).GatewayModule,
} satisfies Record<string, () => Promise<Type>>;

export type Service = keyof typeof SERVICES;
export const SERVICE_NAMES = Object.keys(SERVICES) as Service[];
