import { Erasures } from './erasures.ts';
import { Exports } from './exports.ts';
import { LogTree } from './log-tree.ts';
import { Notary } from './notary.ts';
import { Retention } from './retention.ts';

export const AUDIT = [LogTree, Notary, Exports, Erasures, Retention];
