export * from './bus.ts';
export * from './local-bus.ts';
export * from './nats-access.ts';
