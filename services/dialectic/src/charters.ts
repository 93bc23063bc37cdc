import { Bus } from '@charter/bus';
import type { Charter, Files } from '@charter/charter';
import { CONTROL_STREAM, policy } from '@charter/contracts';
import { Journal } from '@charter/event-log';
import { Injectable } from '@nestjs/common';
import { LRUCache } from 'lru-cache';

export interface Applied {
  charter: Charter;
  files: Files;
  version: number;
  /** Of its event in the control stream. */
  revision: number;
}

/** Versions of the charter, read from the control stream. */
@Injectable()
export class Charters {
  private readonly recent = new LRUCache<number, Applied>({
    max: 4,
    ignoreFetchAbort: true,
    fetchMethod: async (revision) => {
      const { event } = await this.journal.entry<'charter.applied'>(CONTROL_STREAM, revision);
      const { charter, files, version } = event.facts;
      return { charter: charter as Charter, files, version, revision };
    },
  });

  constructor(
    private readonly bus: Bus,
    private readonly journal: Journal,
  ) {}

  async current(): Promise<Applied> {
    return this.at((await this.bus.call(policy.head, {})).charter);
  }

  at(revision: number): Promise<Applied> {
    return this.recent.forceFetch(revision);
  }
}
