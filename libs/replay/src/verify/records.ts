import { createPublicKey } from 'node:crypto';
import type { Event } from '@charter/contracts';
import type { Journal, StoredRecord } from '@charter/event-log';
import { leafHash, lineOf, markerLine, rootOfLeaves, signStatement, type Signing } from '@charter/proofs';
import { discloser } from '../disclose.ts';
import type { Finding } from './evidence.ts';
import { verifyExport, type Verified } from './export.ts';

/** The lines of an export of these records, which are a whole log in order, with their content. */
async function exportRecords(
  records: readonly StoredRecord[],
  journal: Pick<Journal, 'keys'>,
  signing: Signing,
): Promise<string[]> {
  const disclose = discloser(journal);
  const lines = await Promise.all(
    records.map(async (record, index) => lineOf(await disclose(record, index, true))),
  );
  const checkpoint = signStatement(signing, {
    kind: 'checkpoint',
    size: records.length,
    root: rootOfLeaves(records.map(({ hash }) => leafHash(hash))),
    at: new Date().toISOString(),
    keys: records
      .filter(({ type }) => type === 'key.introduced')
      .map(({ data }) => (JSON.parse(data) as Event<'key.introduced'>).facts),
  });
  return [...lines, markerLine({ checkpoint })];
}

/** All that `charter verify` checks, for a log that is held in memory. */
export async function verifyRecords(
  records: readonly StoredRecord[],
  journal: Pick<Journal, 'keys'>,
  signing: Signing,
): Promise<Finding<Verified>> {
  const lines = await exportRecords(records, journal, signing);
  return verifyExport([lines.join('\n')], { keys: [createPublicKey(signing.publicKey)] });
}
