import { setTimeout as sleep } from 'node:timers/promises';
import { Bus } from '@charter/bus';
import { Problem } from '@charter/contracts';
import { Journal, Snapshots, Streams } from '@charter/event-log';
import { Lifecycle } from '@charter/hosting';
import { logger } from '@charter/telemetry';
import { Secrets } from '@charter/vault';
import { Injectable } from '@nestjs/common';
import { Charters, type Applied } from '../catalogue/charters.ts';
import { NOTICES, type Notices } from '../rules/notices.ts';
import { Courier } from './courier.ts';
import { outletsOf } from './outlets.ts';

const TICK = 500;

/** Keeps a courier running for each outlet that the charter names. With none, it does nothing. */
@Injectable()
export class Notifier {
  private readonly notices: Streams<Notices>;
  private readonly running = new Set<Promise<void>>();
  private current = new AbortController();
  private stopped = false;

  constructor(
    private readonly bus: Bus,
    private readonly secrets: Secrets,
    charters: Charters,
    journal: Journal,
    snapshots: Snapshots,
    lifecycle: Lifecycle,
  ) {
    this.notices = new Streams(NOTICES, journal, snapshots);
    charters.onChange((applied) => this.restart(applied));
    lifecycle.onDrain(async () => {
      this.stopped = true;
      this.current.abort();
      await Promise.all(this.running);
    });
  }

  private restart({ charter, at }: Applied): void {
    if (this.stopped) return;
    this.current.abort();
    this.current = new AbortController();
    for (const [workspace, { notify }] of Object.entries(charter.workspaces)) {
      for (const outlet of notify ? outletsOf(workspace, notify, this.secrets) : []) {
        const courier = new Courier(this.bus, this.notices, workspace, outlet, {
          ...notify!.digest,
          since: at,
        });
        const run = this.run(courier, this.current.signal).finally(() => this.running.delete(run));
        this.running.add(run);
      }
    }
  }

  private async run(courier: Courier, signal: AbortSignal): Promise<void> {
    while (await sleep(TICK, true, { signal }).catch(() => false)) {
      await courier.deliver(signal).catch((err: unknown) => {
        const passing = err instanceof Problem && err.code === 'unavailable';
        const where = { workspace: courier.workspace, outlet: courier.outlet.name };
        logger[passing ? 'debug' : 'warn'](
          { err, ...where },
          'A notification was not delivered, and will be sent again',
        );
      });
    }
  }
}
