import { Bus } from '@charter/bus';
import { hasEnded, isWaitOver, policy, verbs, type OutputOf, type RequestOf } from '@charter/contracts';
import { Injectable, type OnModuleInit } from '@nestjs/common';
import { Dispatcher, type Visit } from '../edge/dispatcher.ts';
import { InFlight } from './in-flight.ts';

/** Waiting in slices lets go of a caller who has hung up, and of a replica that has died. */
const SLICE_SECONDS = 15;

type Waited = OutputOf<typeof verbs.wait>;

@Injectable()
export class Waiter implements OnModuleInit {
  constructor(
    private readonly bus: Bus,
    private readonly dispatcher: Dispatcher,
    private readonly inFlight: InFlight,
  ) {}

  onModuleInit(): void {
    this.dispatcher.handle(verbs.wait, (request, visit) => this.wait(request, visit));
  }

  async wait(
    { caller, input: { id, wait, untilAsked } }: RequestOf<typeof verbs.wait>,
    visit: Visit,
  ): Promise<Waited> {
    const look = (seconds: number): Promise<Waited> =>
      this.bus.call(verbs.wait, { caller, input: { id, wait: seconds, untilAsked } });
    const until = performance.now() + wait * 1000;
    let action = await look(0);
    while (
      !isWaitOver(action, untilAsked) &&
      !visit.hungUp() &&
      !this.inFlight.draining &&
      performance.now() < until
    ) {
      const seconds = Math.min(SLICE_SECONDS, Math.max(0, until - performance.now()) / 1000);
      action = (await this.inFlight.unlessDraining(look(seconds))) ?? action;
    }
    const isOwn = caller.kind === 'session' && caller.session === action.session;
    if (isOwn && hasEnded(action) && !visit.hungUp())
      await this.bus.call(policy.delivered, { id: action.id });
    return action;
  }
}
