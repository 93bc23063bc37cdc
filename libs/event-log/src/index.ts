export * from './content.ts';
export * from './envelope.ts';
export * from './journal.ts';
export * from './snapshots.ts';
export * from './store.ts';
export * from './decider.ts';
export * from './streams.ts';
export * from './record-once.ts';
export { Leases } from './leases.ts';
