import { setTimeout as sleep } from 'node:timers/promises';
import { Bus } from '@charter/bus';
import { CLAIM_GRACE, kindOf, policy, Problem, type Event, type OpenState } from '@charter/contracts';
import { Journal, type Entry } from '@charter/event-log';
import { Lifecycle } from '@charter/hosting';
import { Reaction, ReadModels } from '@charter/read-models';
import { logger, span, withTraceparent } from '@charter/telemetry';
import { Secrets } from '@charter/vault';
import { Injectable, type OnApplicationBootstrap } from '@nestjs/common';
import { Charters } from '../catalogue/charters.ts';
import { Connections } from '../catalogue/connections.ts';
import { Dispatcher } from '../edge/dispatcher.ts';
import { draftCall, observe, requestOf, type DraftCall } from './draft-call.ts';
import { InFlight } from './in-flight.ts';
import { Sender } from './sender.ts';

/** Pauses before each try. A moment's outage upstream should not waste a person's approval. */
const PAUSES = [0, 500, 2_000];

type Proposal = Entry<'action.proposed'>;

/** Carries on with actions whose callers are gone: runs those that are approved, and settles those in doubt. */
@Injectable()
export class Resumer implements OnApplicationBootstrap {
  private readonly reaction: Reaction;

  constructor(
    private readonly bus: Bus,
    private readonly journal: Journal,
    private readonly dispatcher: Dispatcher,
    private readonly charters: Charters,
    private readonly connections: Connections,
    private readonly secrets: Secrets,
    private readonly inFlight: InFlight,
    private readonly sender: Sender,
    models: ReadModels,
    lifecycle: Lifecycle,
  ) {
    this.reaction = new Reaction(
      {
        name: 'resume',
        types: ['approval.granted', 'challenge.cleared', 'action.lost'],
        concurrency: 32,
        react: (event) => this.react(event),
      },
      journal,
      models,
    );
    lifecycle.onDrain(() => this.reaction.stop());
  }

  onApplicationBootstrap(): void {
    this.reaction.start();
  }

  private async react(event: Event): Promise<void> {
    const id =
      event.type === 'approval.granted' || event.type === 'challenge.cleared'
        ? event.facts.about
        : event.type === 'action.lost'
          ? event.facts.id
          : '';
    if (kindOf(id) !== 'act') return;
    const askedAt = performance.now();
    const open = await this.bus.call(policy.openAction, { id });
    if (open?.state !== (event.type === 'action.lost' ? 'unknown' : 'approved')) return;
    const proposal = await this.journal.entry<'action.proposed'>(event.stream, open.revision);
    if (proposal.event.facts.runner) return;
    await this.charters.refresh();

    const carryOn = (): Promise<void> =>
      open.state === 'approved' ? this.resume(proposal) : this.settle(proposal, open, askedAt);
    this.inFlight.enter();
    try {
      const links = [proposal.event.trace, event.trace];
      await withTraceparent(undefined, () =>
        span('resume action', { 'charter.action.id': id }, carryOn, { links }),
      );
    } finally {
      this.inFlight.leave();
    }
  }

  private draft({ event, content }: Proposal): Promise<DraftCall> {
    if (!content) throw new Problem('conflict', 'Its arguments were erased.');
    return draftCall(this.connections, event.workspace, event.facts, content.args);
  }

  private async resume(proposal: Proposal): Promise<void> {
    let draft: DraftCall | undefined;
    let failure: unknown;
    for (const pause of PAUSES) {
      if (pause > 0) await sleep(pause);
      try {
        draft = await observe(await this.draft(proposal), (value) => this.secrets.redactor.redact(value));
        break;
      } catch (error) {
        if (error instanceof Problem && error.code === 'unavailable') throw error;
        failure = error;
        if (!(error instanceof Problem && error.code === 'upstream')) break;
      }
    }
    if (!draft) {
      const reason = `It could not be prepared as it was approved. ${this.dispatcher.explain(failure).message}`;
      await this.bus.call(policy.abandon, { id: proposal.event.facts.id, reason });
      return;
    }
    const askedAt = performance.now();
    const claim = await this.bus.call(policy.claim, requestOf(draft));
    if (claim)
      this.inFlight.background(async () => this.sender.record(await this.sender.send(draft, claim, askedAt)));
  }

  /**
   * Settling may resend under the other system's idempotency key, and that may be the first time that it is sent.
   * So the session must still be able to act, under the very authority that allowed it.
   */
  private async settle(proposal: Proposal, { sent }: OpenState, askedAt: number): Promise<void> {
    const { facts } = proposal.event;
    if (!sent) return;
    try {
      const { prepared, call } = await this.draft(proposal);
      if (!prepared.settle || call.definition !== facts.definition) return;
      const [possible] = await this.bus.call(policy.reach, {
        session: facts.session,
        patterns: [facts.permission],
        now: true,
      });
      const readOnly = !sent.stands || performance.now() - askedAt > CLAIM_GRACE;
      const outcome =
        possible && (await prepared.settle({ ...this.sender.attemptOf(facts), sentAt: sent.at, readOnly }));
      if (outcome) await this.sender.record(this.sender.finishOf(facts.id, outcome));
    } catch (err) {
      if (err instanceof Problem && err.code === 'unavailable') throw err;
      logger.info({ err, action: facts.id }, 'An unknown outcome is left to a person');
    }
  }
}
