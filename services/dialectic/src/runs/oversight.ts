import { setTimeout as sleep } from 'node:timers/promises';
import { Bus } from '@charter/bus';
import { running, sessionStreamOf, toDollars, verbs, type RequestOf, type RunView } from '@charter/contracts';
import { Journal } from '@charter/event-log';
import { Lifecycle } from '@charter/hosting';
import { Injectable, type OnModuleInit } from '@nestjs/common';
import { entriesOf } from '../rules/conversation.ts';
import { decideSteer, openingFor, stateOf, type Run } from '../rules/run.ts';
import { Transcripts } from './transcripts.ts';

const LONGEST_PAUSE = 250;

/** Lets people follow and steer runs. */
@Injectable()
export class Oversight implements OnModuleInit {
  private draining = false;

  constructor(
    private readonly bus: Bus,
    private readonly journal: Journal,
    private readonly transcripts: Transcripts,
    lifecycle: Lifecycle,
  ) {
    lifecycle.onDrain(() => void (this.draining = true));
  }

  onModuleInit(): void {
    this.bus.handle(verbs.follow, (request) => this.follow(request));
    this.bus.handle(verbs.steer, async ({ caller, input: { id, message } }) => {
      openingFor(caller, id, await this.find(id));
      await this.transcripts.change(id, (turn) => turn.record(decideSteer(turn.state, caller, id, message)));
      return { id };
    });
  }

  /** A run can be asked about as soon as it is spawned, which may be before any replica has taken it up. */
  private async find(session: string): Promise<Run> {
    const run = await this.transcripts.read(session);
    const standing = run.opened ? undefined : await this.bus.call(running.standing, { session });
    if (!standing || standing.over !== undefined) return run;
    const { event } = await this.journal.entry<'session.started'>(sessionStreamOf(session), standing.started);
    return this.transcripts.open(event);
  }

  private async follow({ caller, input }: RequestOf<typeof verbs.follow>): Promise<RunView> {
    const { id, from, wait = 0 } = input;
    const until = Date.now() + wait * 1000;
    let run = await this.find(id);
    const { agent } = openingFor(caller, id, run).facts;
    for (let pause = 20; run.revision < from && !run.closed && !this.draining && Date.now() < until;) {
      await sleep((pause = Math.min(pause * 1.5, LONGEST_PAUSE)));
      run = await this.transcripts.read(id);
    }
    const { closed, finished, steps, cost, waitingOn, revision } = run;
    const page = await this.transcripts.page(id, from, revision);
    const ending = closed
      ? await this.transcripts.contentAt<'run.finished'>(id, finished!.revision)
      : undefined;
    const position = from + page.length;
    return {
      ...{ id, agent, state: stateOf(run), steps, cost: toDollars(cost), waitingOn, result: ending?.result },
      ...{ entries: page.flatMap(entriesOf), position, more: !closed || position <= revision },
    };
  }
}
