import { Bus } from '@charter/bus';
import type { Charter } from '@charter/charter';
import { judgment, ORG, type Event } from '@charter/contracts';
import { runTests } from '@charter/deliberation';
import { Journal, Leases } from '@charter/event-log';
import { Lifecycle } from '@charter/hosting';
import { Models } from '@charter/models';
import { Reaction, ReadModels } from '@charter/read-models';
import { withTraceparent } from '@charter/telemetry';
import { Injectable, type OnApplicationBootstrap } from '@nestjs/common';
import { Hearings } from './hearings.ts';

const TYPES = ['action.proposed', 'deliberation.opened', 'amendment.proposed'] as const;
const AT_ONCE = 64;

/** Follows the log for what needs a ruling or a test run. */
@Injectable()
export class Docket implements OnApplicationBootstrap {
  private readonly reaction: Reaction<(typeof TYPES)[number]>;

  constructor(
    private readonly bus: Bus,
    private readonly models: Models,
    private readonly hearings: Hearings,
    private readonly leases: Leases,
    journal: Journal,
    readModels: ReadModels,
    lifecycle: Lifecycle,
  ) {
    this.reaction = new Reaction(
      {
        name: 'docket',
        types: TYPES,
        concurrency: AT_ONCE,
        react: (event, stopping) => withTraceparent(event.trace, () => this.takeUp(event, stopping)),
      },
      journal,
      readModels,
    );
    lifecycle.onStop(() => this.reaction.stop());
  }

  onApplicationBootstrap(): void {
    this.reaction.start();
  }

  private async takeUp(event: Event<(typeof TYPES)[number]>, stopping: AbortSignal): Promise<void> {
    if (event.type === 'action.proposed') await this.hearings.challenge(event, stopping);
    else if (event.type === 'amendment.proposed') await this.test(event, stopping);
    else if (!event.facts.about) await this.hearings.hear(event, stopping);
  }

  private test({ facts, at }: Event<'amendment.proposed'>, stopping: AbortSignal): Promise<void> {
    const { id, deadline } = facts;
    const charter = facts.charter as Charter;
    return this.leases.complete({
      id,
      workspace: ORG,
      stopping,
      isDone: async () => !(await this.bus.call(judgment.untested, { id })),
      work: async (held) => {
        const late = AbortSignal.timeout(Math.max(0, deadline - Date.now()));
        const bench = { models: this.models, now: at, signal: AbortSignal.any([held, late]) };
        const cases = await runTests(bench, { charter, tests: charter.tests }).catch((error: unknown) => {
          if (!late.aborted) throw error;
          return [];
        });
        await this.bus.call(judgment.tested, { id, cases });
      },
    });
  }
}
