export { openEventStore } from './open.ts';
export type { PhasedStore } from './phased-store.ts';
