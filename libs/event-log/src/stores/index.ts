export { copyLog, type CopyProgress } from './copy.ts';
export { openEventStore } from './open.ts';
export type { PhasedStore } from './phased-store.ts';
