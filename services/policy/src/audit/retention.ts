import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { byService, Problem } from '@charter/contracts';
import { Journal, START, type Position } from '@charter/event-log';
import { Lifecycle } from '@charter/hosting';
import { Changes, ReadModels } from '@charter/read-models';
import { logger } from '@charter/telemetry';
import { Injectable, type OnApplicationBootstrap } from '@nestjs/common';
import { ControlLog } from '../control-log.ts';
import { endedBy, ENDINGS, type Ending } from '../rules/audit.ts';
import { Erasures } from './erasures.ts';

const TICK = 1_000;
const PAGE = 500;
const CHECKPOINT = 'retention';

interface Ended {
  event: Ending;
  /** A restart must read on from here until it has been erased. */
  from: Position;
}

/** Follows the log one retention period behind, erasing what ended then. Every replica may. */
@Injectable()
export class Retention implements OnApplicationBootstrap {
  private readonly stopping = new AbortController();
  private ticking: Promise<void> | undefined;
  private position: Position = START;
  private saved: Position | undefined;
  /** The rest of the last page read. */
  private ahead: Ended[] = [];
  /** Due, but with an action still open. */
  private deferred: Ended[] = [];

  constructor(
    private readonly journal: Journal,
    private readonly models: ReadModels,
    private readonly control: ControlLog,
    private readonly erasures: Erasures,
    lifecycle: Lifecycle,
  ) {
    lifecycle.onStop(() => {
      this.stopping.abort();
      return this.ticking;
    });
  }

  onApplicationBootstrap(): void {
    this.ticking = this.tick();
  }

  private async tick(): Promise<void> {
    const { signal } = this.stopping;
    for (let more = false; !signal.aborted;) {
      if (!more) await sleep(TICK, undefined, { signal }).catch(() => undefined);
      try {
        more = !signal.aborted && (await this.step(!more));
      } catch (err) {
        more = false;
        logger[err instanceof Problem ? 'debug' : 'error']({ err }, 'Retention could not run');
      }
    }
  }

  /** Handles one page, and says whether the next may be due too. */
  private async step(retrying: boolean): Promise<boolean> {
    const { retention } = (await this.control.current()).charter;
    if (retention === undefined) return false;
    const isDue = ({ event }: Ended): boolean => event.at + retention <= Date.now();
    if (retrying) this.deferred = await this.leftOf(this.deferred, isDue);
    const more = this.ahead.length > 0 || (await this.read());
    const early = this.ahead.findIndex((one) => !isDue(one));
    const due = this.ahead.slice(0, early < 0 ? undefined : early);
    this.deferred.push(...(await this.leftOf(due, isDue)));
    this.ahead.splice(0, due.length);
    await this.save((this.deferred[0] ?? this.ahead[0])?.from ?? this.position);
    return more && this.ahead.length === 0;
  }

  private async read(): Promise<boolean> {
    if (this.saved === undefined) {
      const stored = await this.models.get('Checkpoint', CHECKPOINT);
      this.position = this.saved = stored?.store === this.journal.store.identity ? stored.position : START;
    }
    const from = this.position;
    const { items, position, more } = await this.journal.readAll(from, PAGE, ENDINGS);
    this.ahead = (items as Ending[]).map((event) => ({ event, from }));
    this.position = position;
    return more;
  }

  /** Erases those that it can. */
  private async leftOf(ended: Ended[], isDue: (one: Ended) => boolean): Promise<Ended[]> {
    const done = await Promise.all(ended.map(async (one) => isDue(one) && this.erase(one.event)));
    return ended.filter((_, index) => !done[index]);
  }

  private async erase(event: Ending): Promise<boolean> {
    const id = endedBy(event);
    const record = id === undefined ? undefined : await this.erasures.find(id);
    if (!record) return true;
    if (await this.erasures.obstacleTo(record)) return false;
    await this.erasures.erase(record, byService('policy', record.workspace), 'retention');
    return true;
  }

  private async save(position: Position): Promise<void> {
    if (position === this.saved) return;
    const changes = new Changes(this.models);
    const store = this.journal.store.identity;
    changes.put('Checkpoint', {
      id: CHECKPOINT,
      token: randomUUID(),
      store,
      version: 0,
      position,
      applied: 0,
    });
    await this.models.commit(changes);
    this.saved = position;
  }
}
