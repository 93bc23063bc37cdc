import { Bus } from '@charter/bus';
import { own, type Charter, type Workspace } from '@charter/charter';
import { CONTROL_STREAM, policy } from '@charter/contracts';
import { Journal } from '@charter/event-log';
import { Injectable } from '@nestjs/common';
import { LRUCache } from 'lru-cache';

interface Version {
  version: number;
  charter: Charter;
}

/** Charters as they were applied. A signal is heard under the one that it arrived under, however late. */
@Injectable()
export class CharterVersions {
  private readonly versions = new LRUCache<number, Version>({ max: 4 });

  constructor(
    private readonly bus: Bus,
    private readonly journal: Journal,
  ) {}

  /** `revision` is of the control event that applied it. Left out, it is the current one. */
  async of(workspace: string, revision?: number): Promise<Partial<Workspace> & { version: number }> {
    revision ??= (await this.bus.call(policy.head, {})).charter;
    let found = this.versions.get(revision);
    if (!found) {
      const { facts } = (await this.journal.entry<'charter.applied'>(CONTROL_STREAM, revision)).event;
      this.versions.set(revision, (found = { version: facts.version, charter: facts.charter as Charter }));
    }
    return { ...own(found.charter.workspaces, workspace), version: found.version };
  }
}
