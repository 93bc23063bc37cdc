import { setTimeout as sleep } from 'node:timers/promises';
import type { CharterVersion } from '@charter/authority';
import { Bus } from '@charter/bus';
import type { Charter } from '@charter/charter';
import { CONTROL_STREAM, judgment, newId, Problem, type Caller } from '@charter/contracts';
import { Journal } from '@charter/event-log';
import { Lifecycle } from '@charter/hosting';
import { Injectable, type OnModuleInit } from '@nestjs/common';
import { ControlLog } from './control-log.ts';
import type { CheckedFolder } from './rules/administration.ts';
import { awaitingTests, decideLapse, decideSubmission, decideTested } from './rules/amendments.ts';
import { asOfNow } from './rules/identity.ts';
import { checkNothingUndone } from './rules/review.ts';

const LONGEST_PAUSE = 500;

interface Submitted {
  version: CharterVersion;
  changed: boolean;
  tests?: string;
}

/** The gate on VALUES and models. Policy records what it wants tested, and the dialectic reports back. */
@Injectable()
export class Amendments implements OnModuleInit {
  private draining = false;

  constructor(
    private readonly bus: Bus,
    private readonly journal: Journal,
    private readonly control: ControlLog,
    lifecycle: Lifecycle,
  ) {
    lifecycle.onDrain(() => void (this.draining = true));
  }

  onModuleInit(): void {
    this.bus.handle(
      judgment.untested,
      async ({ id }) =>
        !!awaitingTests(await this.control.change((control, now) => decideLapse(control, id, now)), id),
    );

    this.bus.handle(judgment.tested, ({ id, cases }) =>
      this.control.run(async (turn) => {
        const amendment = awaitingTests(turn.state, id);
        if (!amendment) return null;
        const { event } = await this.journal.entry<'amendment.proposed'>(CONTROL_STREAM, amendment.revision);
        const { files, hash, commit, charter } = event.facts;
        const folder = { files, hash, commit, charter: charter as Charter };
        turn.record(decideTested(turn.state, amendment, folder, cases, turn.now));
        return null;
      }),
    );
  }

  async submit(
    caller: Caller,
    folder: CheckedFolder,
    { waive, undo }: { waive?: string; undo?: string[] },
  ): Promise<Submitted> {
    const id = newId('amd');
    const { awaits, ...submitted } = await this.control.run(async (turn) => {
      if (turn.state.accepted.values().some(({ state }) => state === 'applied'))
        checkNothingUndone(turn.state, await this.control.filesOf(turn.state), folder.files, undo);
      const terms = { id, waive, now: turn.now };
      const { drafts, awaits } = decideSubmission(turn.state, asOfNow(turn.state, caller), folder, terms);
      turn.record(drafts);
      return { awaits, version: turn.state.versions.at(-1)!, changed: drafts.length > 0 };
    });
    return awaits ? this.outcomeOf(awaits, folder.hash, submitted.version) : submitted;
  }

  private async outcomeOf(id: string, hash: string, base: CharterVersion): Promise<Submitted> {
    for (let pause = 20; !this.draining; pause = Math.min(pause * 1.5, LONGEST_PAUSE)) {
      await sleep(pause);
      const control = await this.control.change((state, now) => decideLapse(state, id, now));
      if (awaitingTests(control, id)) continue;
      const reason = control.amendment?.id === id ? control.amendment.end : undefined;
      const version = control.versions[base.version];
      if (version?.hash === hash) return { version, changed: true, tests: reason };
      throw new Problem(
        'conflict',
        `The amendment ${id} was not applied. ${reason ?? 'A later one replaced it.'}`,
      );
    }
    throw new Problem(
      'unavailable',
      'Charter is stopping. The tests go on when it starts: repeat the command then.',
    );
  }
}
