export * from './gateway-address.ts';
export * from './lifecycle.ts';
export * from './listener.ts';
export * from './process-lifecycle.ts';
