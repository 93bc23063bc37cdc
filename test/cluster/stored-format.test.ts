import { describe, expect, test } from '@jest/globals';
import { spawnSync } from 'node:child_process';
import { cpSync, mkdtempSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { main, startCharter } from '../../infra/local/charter.mjs';
import { Client, succeeded } from '../support/client.ts';
import { verifySystem } from '../support/verify.ts';

const versions = readdirSync('test/format').filter((name) => /^\d/.test(name));
const [MINUTE, YEAR] = [60_000, 365 * 86_400_000];

describe.each(versions)('what version %s stored', (version) => {
  const file = (name) => resolve('test/format', version, name);
  const answers = JSON.parse(readFileSync(file('answers.json'), 'utf8'));
  /** The environment of a process that runs so long after the folder was made, whatever today is. */
  const after = (wait) => ({
    NODE_OPTIONS: `--import ${pathToFileURL('test/format/clock.mjs')}`,
    START_AT: new Date(Date.parse(answers.at) + wait).toISOString(),
  });

  async function open(wait, examine) {
    const home = mkdtempSync(join(tmpdir(), 'charter-format-'));
    const data = join(home, 'data');
    cpSync(file('data'), data, { recursive: true });
    const server = await startCharter({ dir: join(home, 'none'), data, env: { HOME: home, ...after(wait) } });
    try {
      await server.ready();
      const owner = readFileSync(join(data, 'owner.token'), 'utf8').trim();
      const you = new Client(server.url, owner);
      const get = async (path) => succeeded(await you.get(`/v1/${path}`));
      const lasting = async () => {
        const { id, nodes, edges } = answers.why;
        const why = await get(`why/${id}`);
        expect(why.nodes.map(({ id, type }) => ({ id, type }))).toEqual(expect.arrayContaining(nodes));
        expect(why.edges).toEqual(expect.arrayContaining(edges));
        const { query, best } = answers.recall;
        expect(succeeded(await you.post('/v1/recall', { query, type: 'fact' })).items[0]).toMatchObject(best);
        await examine(get);
      };
      await lasting();
      expect(succeeded(await you.post('/v1/rebuild')).events).toBeGreaterThan(0);
      await lasting();

      expect((await get('secrets')).items).toContainEqual({ name: 'kept-in-the-vault', source: 'vault' });
      await you.spawn('clerk');
      const { checkpoint: earlier } = JSON.parse(
        readFileSync(file('export.jsonl'), 'utf8').trim().split('\n').at(-1),
      );
      const grown = await verifySystem({ owner, as: () => you }, { earlier });
      expect(grown.extends).toBe(answers.verified.events);
    } finally {
      await server.kill();
      rmSync(home, { recursive: true });
    }
  }

  test(
    'opens with the same answers, before and after a rebuild, and can be added to',
    () =>
      open(MINUTE, async (get) => {
        expect((await get('queue')).items).toEqual(
          expect.arrayContaining(answers.queue.map((item) => expect.objectContaining(item))),
        );
        expect((await get('actions?limit=1000')).items).toMatchObject(answers.actions);
      }),
    120_000,
  );

  test(
    'opens ten years on, when its sessions have long run out',
    () => open(10 * YEAR, async (get) => expect((await get('sessions?live=true')).items).toEqual([])),
    120_000,
  );

  test('its export verifies', () => {
    const args = [main(), 'verify', file('export.jsonl'), '--key', file('key.pub'), '--json'];
    const { stdout } = spawnSync(process.execPath, args, { env: after(10 * YEAR), encoding: 'utf8' });
    expect(JSON.parse(stdout)).toMatchObject({ ok: true, ...answers.verified });
  });
});
