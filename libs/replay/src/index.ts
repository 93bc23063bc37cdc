export { decidedBy, DECIDING, type DecidedAction } from './decisions.ts';
export { keyFinder } from './entries.ts';
export { planHistory } from './plan/plan.ts';
export { Replay } from './replay.ts';
export { discloser } from './disclose.ts';
export type { Fault, Finding } from './verify/evidence.ts';
export { verifyExport, type Trust, type Verified } from './verify/export.ts';
export { verifyCheckpoint, verifyReceipt, type Attested, type Proven } from './verify/receipt.ts';
export { verifyRecords } from './verify/records.ts';
