export { decidedBy, DECIDING, decisionsIn, type DecidedAction } from './decisions.ts';
export { keyFinder, pagesOf } from './entries.ts';
export { Replay } from './replay.ts';
export { discloser } from './disclose.ts';
export type { Fault, Finding } from './verify/evidence.ts';
export { verifyExport, type Trust, type Verified } from './verify/export.ts';
export { verifyCheckpoint, verifyReceipt, type Attested, type Proven } from './verify/receipt.ts';
export { exportRecords, verifyRecords } from './verify/records.ts';
