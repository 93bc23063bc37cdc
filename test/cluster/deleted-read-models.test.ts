import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { eventually, startSystem, succeeded } from '../support/system.ts';

const charter = `
org: acme
members:
  louis: { tier: executive }
workspaces:
  shop:
    agents:
      clerk:
        permissions:
          - { allow: "memory:*:shop/*", mode: auto }
`;

test('the log is the only truth: deleting the read models applies no old outcome again', async () => {
  const system = await startSystem({ charter });
  const louis = system.as(system.owner);
  const procedure = async (content) => {
    const { id } = succeeded(
      await louis.post('/v1/memories', { type: 'procedure', scope: 'shop/howto', content }),
    );
    const clerk = await system.spawn('clerk');
    succeeded(await clerk.post('/v1/recall', { query: content }));
    succeeded(await louis.post('/v1/outcomes', { about: clerk.id, ok: false }));
    await eventually(async () => expect((await louis.get(`/v1/memories/${id}`)).body.failed).toBe(1));
    return `/v1/memories/${id}`;
  };
  const path = await procedure('Weigh parcels');
  const corrected = succeeded(await louis.put(path, { content: 'Weigh parcels twice', confidence: 0.9 }));
  expect(corrected.failed).toBeUndefined();

  await system.restart({
    meanwhile: () =>
      ['', '-wal', '-shm'].forEach((end) =>
        rmSync(join(system.data, `read-models.db${end}`), { force: true }),
      ),
  });
  // Outcomes are followed in order, so a new one shows that the old one has been passed.
  await procedure('Seal envelopes');
  expect((await louis.get(path)).body).toEqual(corrected);
});
