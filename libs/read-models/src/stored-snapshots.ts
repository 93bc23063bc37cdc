import { randomUUID } from 'node:crypto';
import { Snapshots, type Snapshot } from '@charter/event-log';
import { Changes } from './changes.ts';
import type { ReadModels } from './read-models.ts';

/** As JSON, keys that differ only in characters that PostgreSQL cannot hold still differ. */
const archiveId = (stream: string, key: string): string => JSON.stringify([stream, key]);

export class StoredSnapshots extends Snapshots {
  private readonly readModels: ReadModels;

  constructor(readModels: ReadModels) {
    super();
    this.readModels = readModels;
  }

  async load(stream: string): Promise<Snapshot | undefined> {
    const row = await this.readModels.get('StreamSnapshot', stream);
    return (
      row && { head: { revision: row.revision, hash: row.hash }, version: row.version, state: row.state }
    );
  }

  async revision(stream: string): Promise<number> {
    return (await this.readModels.pick('StreamSnapshot', stream, ['revision']))?.revision ?? -1;
  }

  /** A replica that is behind adds to the archive, but replaces nothing that a later save wrote. */
  async save(stream: string, snapshot: Snapshot, archived: ReadonlyMap<string, unknown>): Promise<void> {
    const { head, version, state } = snapshot;
    for (;;) {
      const current = await this.readModels.pick('StreamSnapshot', stream, ['token', 'revision', 'version']);
      const behind = current?.version === version && current.revision > head.revision;
      const changes = new Changes(this.readModels);
      if (!behind)
        changes.put('StreamSnapshot', { id: stream, token: randomUUID(), ...head, version, state });
      for (const [key, value] of archived) {
        const row = { id: archiveId(stream, key), value: JSON.stringify(value) };
        if (behind) changes.add('StreamArchive', row, {});
        else changes.put('StreamArchive', row);
      }
      const expected = { table: 'StreamSnapshot', id: stream, token: current?.token } as const;
      if (await this.readModels.commit(changes, expected)) return;
    }
  }

  async lookUp(stream: string, key: string): Promise<unknown> {
    const row = await this.readModels.get('StreamArchive', archiveId(stream, key));
    return row && JSON.parse(row.value);
  }
}
