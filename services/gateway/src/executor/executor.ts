import { Bus } from '@charter/bus';
import {
  integrationOf,
  newIdUnder,
  policy,
  Problem,
  verbs,
  type ActionView,
  type Authorisation,
  type AuthoriseRequest,
  type Claim,
  type RequestOf,
  type SessionCaller,
} from '@charter/contracts';
import { annotate, metrics } from '@charter/telemetry';
import { Secrets } from '@charter/vault';
import { Injectable, type OnModuleInit } from '@nestjs/common';
import { Charters } from '../catalogue/charters.ts';
import { Connections } from '../catalogue/connections.ts';
import { Dispatcher, type Visit } from '../edge/dispatcher.ts';
import { Authenticator } from '../identity/authenticator.ts';
import { draftCall, observe, requestOf, type DraftCall } from './draft-call.ts';
import { InFlight } from './in-flight.ts';
import { Sender } from './sender.ts';
import { Waiter } from './waiter.ts';

type Act = RequestOf<typeof verbs.act>;

/** Describes a call that no integration prepares, given its id. */
type Drafter = (id: string) => DraftCall;

const ATTEMPTS = 4;

/** Takes an agent's call through propose, authorise and execute. */
@Injectable()
export class Executor implements OnModuleInit {
  constructor(
    private readonly bus: Bus,
    private readonly dispatcher: Dispatcher,
    private readonly authenticator: Authenticator,
    private readonly charters: Charters,
    private readonly connections: Connections,
    private readonly secrets: Secrets,
    private readonly inFlight: InFlight,
    private readonly sender: Sender,
    private readonly waiter: Waiter,
  ) {}

  onModuleInit(): void {
    this.dispatcher.handle(verbs.act, (request, visit) => this.act(request, visit));
  }

  async act(request: Act, visit: Visit, drafter?: Drafter): Promise<ActionView> {
    const began = performance.now();
    this.inFlight.enter();
    try {
      for (let attempt = 0; attempt < ATTEMPTS; attempt++) {
        const view = await this.attempt(request, visit, drafter);
        if (!view) continue;
        const { workspace, agent } = request.caller;
        annotate({
          'charter.action.id': view.id,
          'charter.action.state': view.state,
          'gen_ai.agent.id': agent,
        });
        const labels = { state: view.state, workspace, integration: integrationOf(view.action) };
        metrics.actionLatency((performance.now() - began) / 1000, labels);
        return view;
      }
      throw new Problem(
        'unavailable',
        'The charter kept changing while this call was being prepared. Try again.',
      );
    } finally {
      this.inFlight.leave();
    }
  }

  /** Gives nothing if the call should be prepared again, under a newer charter. */
  private async attempt(
    { caller, input }: Act,
    visit: Visit,
    drafter: Drafter | undefined,
  ): Promise<ActionView | undefined> {
    const { session, workspace } = caller;
    const { action, idempotencyKey: key } = input;
    const charter = this.charters.current;
    const outdated = async (): Promise<boolean> => {
      await this.authenticator.identify(visit);
      return this.charters.current !== charter;
    };

    let draft: DraftCall;
    try {
      const id = newIdUnder(session, 'act');
      draft =
        drafter?.(id) ?? (await draftCall(this.connections, workspace, { id, session, action }, input.args));
    } catch (error) {
      if (await outdated()) return undefined;
      throw error;
    }

    let unobserved: { error?: unknown } | undefined;
    if (draft.prepared.observe) {
      // Nothing is read on behalf of a session that could not be allowed the call in any case.
      const [possible] = await this.bus.call(policy.reach, {
        session,
        patterns: [draft.prepared.within ?? draft.call.permission],
        now: true,
      });
      try {
        if (possible) draft = await observe(draft, (value) => this.secrets.redactor.redact(value));
        else unobserved = {};
      } catch (error) {
        unobserved = { error };
      }
    }

    const request: AuthoriseRequest = requestOf(draft);
    if (key !== undefined)
      request.idempotency = { key, asked: draft.args === input.args ? undefined : input.args };
    else if (visit.joinsRepeats && (draft.call.effect || draft.call.runner)) request.join = true;
    if (unobserved) request.unobserved = true;

    const askedAt = performance.now();
    const answer = await this.authorise(request, draft);
    const { permission } = draft.call;
    switch (answer.answer) {
      case 'authorised':
        return this.run(draft, answer, askedAt, visit);
      case 'pending':
        return {
          id: answer.id,
          state: 'pending',
          action,
          permission,
          approval: answer.approval,
          reason: answer.reason,
        };
      case 'challenged': {
        const pending = {
          id: answer.id,
          state: 'pending',
          action,
          permission,
          reason: answer.reason,
        } as const;
        const waited = await this.waiter
          .wait({ caller, input: { id: answer.id, wait: answer.wait / 1000, untilAsked: true } }, visit)
          // The call stands whether or not it can be followed, so the agent must get its id.
          .catch(() => undefined);
        if (!waited) return pending;
        // A harness uses a clearance as it uses an approval, by asking again.
        if (waited.runner && waited.approved && request.join) return undefined;
        const { state, result, approval, reason } = waited;
        return { ...pending, state, result, approval, reason };
      }
      case 'denied':
        return { id: answer.id, state: 'denied', action, permission, reason: answer.reason };
      case 'shadowed':
        return {
          id: answer.id,
          state: 'done',
          action,
          permission,
          reason: `Shadow period: ${answer.reason}`,
        };
      case 'repeat': {
        const first = await this.repeat(caller, answer.id, draft.timeout, visit);
        // A harness would run it a second time, so a call that lost the race for an approval is decided afresh.
        return draft.call.runner && first.state === 'done' ? undefined : first;
      }
      case 'unobserved':
      case 'outdated':
        if (!(await outdated()) && unobserved?.error) throw unobserved.error;
        return undefined;
    }
  }

  private async authorise(request: AuthoriseRequest, { prepared }: DraftCall): Promise<Authorisation> {
    try {
      return await this.bus.call(policy.authorise, request);
    } catch (error) {
      // Policy may have recorded a claim whose reply was lost. Saying that nothing was sent spares a person the doubt.
      if (error instanceof Problem && error.code === 'unavailable') {
        const unsent = {
          id: request.call.id,
          outcome: 'failed',
          reason: 'It was not sent, because its authorisation was not confirmed.',
          resendable: !!prepared.settle,
        } as const;
        this.bus.call(policy.finish, unsent).catch(() => undefined);
      }
      throw error;
    }
  }

  private async run(draft: DraftCall, claim: Claim, askedAt: number, visit: Visit): Promise<ActionView> {
    const { action, permission } = draft.call;
    const finish = await this.sender.send(draft, claim, askedAt);
    if (visit.joinsRepeats && visit.hungUp()) finish.undelivered = true;
    const { id, outcome: state, result, reason } = finish;
    if (await this.sender.record(finish)) return { id, state, action, permission, result, reason };
    return {
      id,
      state: 'running',
      action,
      permission,
      reason: 'Its outcome is still being recorded. Wait for it.',
    };
  }

  /** A repeat gets what the first call gets, so it waits while that is running. */
  private async repeat(
    caller: SessionCaller,
    id: string,
    timeout: number,
    visit: Visit,
  ): Promise<ActionView> {
    const wait = (seconds: number): Promise<ActionView> =>
      this.waiter.wait({ caller, input: { id, wait: seconds } }, visit);
    const first = await wait(0);
    const { state, action, permission, result, approval, reason } =
      first.state === 'running' ? await wait(timeout / 1000) : first;
    return { id, state, action, permission, result, approval, reason };
  }
}
