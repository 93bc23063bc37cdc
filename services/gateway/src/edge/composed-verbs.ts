import { Bus } from '@charter/bus';
import {
  rebuildIn,
  REBUILDERS,
  remembering,
  requireAdministrator,
  verbs,
  type OutputOf,
  type RequestOf,
} from '@charter/contracts';
import { within } from '@charter/hosting';
import { logger } from '@charter/telemetry';
import { Injectable, type OnModuleInit } from '@nestjs/common';
import { Finder } from '../catalogue/finder.ts';
import { Dispatcher } from './dispatcher.ts';

const PATIENCE = 3_000;

/** Nothing if its service is down or slow, so that the rest of the answer still arrives. */
function optional<Part>(part: Promise<Part>): Promise<Part | undefined> {
  const leftOut = (err: unknown): undefined => void logger.debug({ err }, 'A part of an answer was left out');
  return within(PATIENCE, part.catch(leftOut));
}

/** Verbs whose answer comes from several services. */
@Injectable()
export class ComposedVerbs implements OnModuleInit {
  constructor(
    private readonly bus: Bus,
    private readonly dispatcher: Dispatcher,
    private readonly finder: Finder,
  ) {}

  onModuleInit(): void {
    this.dispatcher.handle(verbs.status, (request) => this.status(request));
    this.dispatcher.handle(verbs.rebuild, async ({ caller }) => {
      requireAdministrator(caller, 'rebuild the projections');
      this.finder.clear();
      const applied = await Promise.all(REBUILDERS.map((service) => this.bus.call(rebuildIn(service), {})));
      return { events: Math.max(...applied) };
    });
  }

  private async status(request: RequestOf<typeof verbs.status>): Promise<OutputOf<typeof verbs.status>> {
    const status = await this.bus.call(verbs.status, request);
    const { caller } = request;
    const { task } = status;
    if (caller.kind !== 'session' || !task) return status;
    return { ...status, memories: await optional(this.bus.call(remembering.offer, { caller, task })) };
  }
}
