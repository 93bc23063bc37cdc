export { decidedBy, DECIDING, decisionsIn, type DecidedAction } from './decisions.ts';
export { keyFinder, pagesOf } from './entries.ts';
export { Replay } from './replay.ts';
export { discloser } from './disclose.ts';
