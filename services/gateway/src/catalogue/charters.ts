import { Bus } from '@charter/bus';
import type { Charter, Files } from '@charter/charter';
import { CONTROL_STREAM, policy, Problem, type ControlHead } from '@charter/contracts';
import { Journal } from '@charter/event-log';
import { Injectable } from '@nestjs/common';

export interface Applied {
  charter: Charter;
  files: Files;
  version: number;
  /** Of its event in the control stream. */
  revision: number;
  at: number;
}

/** This gateway's copy of the charter. It may lag: policy refuses a call prepared under an outdated integration. */
@Injectable()
export class Charters {
  private applied: Applied | undefined;
  private loading: { revision: number; done: Promise<void> } | undefined;
  private readonly listeners: ((applied: Applied) => void)[] = [];

  constructor(
    private readonly bus: Bus,
    private readonly journal: Journal,
  ) {}

  get current(): Applied {
    if (!this.applied)
      throw new Problem('unavailable', 'The gateway has not read the charter yet. Try again.');
    return this.applied;
  }

  onChange(listener: (applied: Applied) => void): void {
    this.listeners.push(listener);
  }

  async refresh(): Promise<Applied> {
    await this.reach(await this.bus.call(policy.head, {}));
    return this.current;
  }

  reach({ charter: revision }: Pick<ControlHead, 'charter'>): Promise<void> | undefined {
    if (this.applied && this.applied.revision >= revision) return undefined;
    if (this.loading?.revision !== revision) {
      this.loading = { revision, done: this.load(revision).finally(() => (this.loading = undefined)) };
    }
    return this.loading.done;
  }

  private async load(revision: number): Promise<void> {
    const { facts, at } = (await this.journal.entry<'charter.applied'>(CONTROL_STREAM, revision)).event;
    if (this.applied && this.applied.revision >= revision) return;
    this.applied = {
      charter: facts.charter as Charter,
      files: facts.files,
      version: facts.version,
      revision,
      at,
    };
    for (const listener of this.listeners) listener(this.applied);
  }
}
