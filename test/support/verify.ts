import { createPublicKey } from 'node:crypto';
import type { Signed } from '@charter/proofs';
import { verifyExport, type Verified } from '@charter/replay';
import { succeeded, type Client } from './client.ts';

/** The pages of an export, which joined are its text. */
export async function* exportOf(auditor: Client, query = ''): AsyncGenerator<string> {
  for (let next = query; ;) {
    const page = succeeded(await auditor.get(`/v1/audit/export?${next}`));
    yield page.lines;
    if (!page.next) return;
    next = `cursor=${page.next}`;
  }
}

/**
 * Exports a running system and verifies it, or throws what failed. Give one call's `signed` to the next as
 * `earlier`, to check also that nothing was lost or rewritten in between.
 */
export async function verifySystem(
  system: { owner: string; as(token: string): Client },
  { earlier, query }: { earlier?: Signed; query?: string } = {},
): Promise<Verified & { signed: Signed }> {
  const owner = system.as(system.owner);
  const keys = [createPublicKey(succeeded(await owner.get('/v1/audit/key')).key)];
  const { checkpoint: signed } = succeeded(await owner.get('/v1/audit/checkpoint'));
  const finding = await verifyExport(exportOf(owner, query), { keys, earlier });
  if (!finding.ok) throw new Error(`The log does not verify: ${JSON.stringify(finding)}`);
  return { ...finding, signed };
}
