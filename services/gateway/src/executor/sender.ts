import { setTimeout as sleep } from 'node:timers/promises';
import { callDigest } from '@charter/authority';
import { Bus } from '@charter/bus';
import type { Attempt, Outcome } from '@charter/connectors';
import {
  LIMITS,
  CLAIM_GRACE,
  policy,
  sessionStreamOf,
  type Call,
  type Claim,
  type Finish,
  type Grant,
  type SignedGrant,
} from '@charter/contracts';
import { Journal } from '@charter/event-log';
import { logger, span } from '@charter/telemetry';
import { Secrets, Verifier } from '@charter/vault';
import { Injectable } from '@nestjs/common';
import { LRUCache } from 'lru-cache';
import { Teacher } from '../catalogue/teacher.ts';
import { covers } from '../rules/grant.ts';
import { isDeeperThan } from '../rules/json.ts';
import type { DraftCall } from './draft-call.ts';
import { InFlight } from './in-flight.ts';

const KEEP_TRYING = 600_000;

/** The only place where a call leaves: once, under a claim and a valid grant. */
@Injectable()
export class Sender {
  private readonly verified = new LRUCache<string, { statement: string; grant: Grant }>({ max: 20_000 });

  constructor(
    private readonly bus: Bus,
    private readonly journal: Journal,
    private readonly secrets: Secrets,
    private readonly verifier: Verifier,
    private readonly inFlight: InFlight,
    private readonly teacher: Teacher,
  ) {}

  /** `askedAt` is when the claim was asked for, on the monotonic clock. */
  async send(draft: DraftCall, claim: Claim, askedAt: number): Promise<Finish> {
    const finish = await this.attempt(draft, claim, askedAt);
    if (draft.prepared.settle) finish.resendable = true;
    return finish;
  }

  private async attempt(draft: DraftCall, claim: Claim, askedAt: number): Promise<Finish> {
    const { workspace, prepared, args } = draft;
    const { id } = claim;
    const call = id === draft.call.id ? draft.call : { ...draft.call, id };
    const grant = this.open(claim.grant);
    const digest =
      grant?.constraints.call && callDigest(await this.journal.keys.ensure(sessionStreamOf(id)), call, args);
    if (!grant || !covers(grant, workspace, call, digest, Date.now())) {
      logger.error(
        { action: id, key: claim.grant.key },
        'A grant was not valid. Do gateway and policy have the same signing key?',
      );
      return { id, outcome: 'failed', reason: 'It was not sent, because its grant was not valid.' };
    }
    if (performance.now() - askedAt > CLAIM_GRACE) {
      return { id, outcome: 'failed', reason: 'It was not sent, because its authorisation came too late.' };
    }
    const attributes = {
      'gen_ai.operation.name': 'execute_tool',
      'gen_ai.tool.name': call.action,
      'charter.action.id': id,
    };
    const finish = this.finishOf(
      id,
      await span(`execute_tool ${call.action}`, attributes, () => prepared.send(this.attemptOf(call)), {
        kind: 'client',
      }),
    );
    if (draft.connection) draft.connection.lastOutcome = finish.outcome;
    if (finish.outcome === 'done') this.teacher.succeeded(call.session, id, call.action);
    return finish;
  }

  attemptOf({ id, session, observed }: Call): Attempt {
    return {
      id,
      session,
      observed,
      forbidden: (permissions) => this.bus.call(policy.forbidden, { session, permissions }),
    };
  }

  /** Makes an outcome fit to record and to show. */
  finishOf(id: string, outcome: Outcome): Finish {
    if (isDeeperThan(outcome.result, LIMITS.resultNesting)) {
      return {
        id,
        outcome: outcome.outcome,
        reason: `Its result was nested more than ${LIMITS.resultNesting} levels deep, and was dropped.`,
      };
    }
    const { redactor } = this.secrets;
    const reason = 'reason' in outcome ? redactor.redact(outcome.reason) : undefined;
    return { id, outcome: outcome.outcome, result: redactor.redact(outcome.result), reason };
  }

  /** Says whether the log has this outcome. While policy is away it keeps trying, as only this process knows it. */
  async record(finish: Finish): Promise<boolean> {
    try {
      return await this.bus.call(policy.finish, finish);
    } catch (err) {
      logger.warn({ err, action: finish.id }, 'An outcome could not be recorded yet');
      this.recordLater(finish);
      return false;
    }
  }

  recordLater(finish: Finish): void {
    this.inFlight.background(async () => {
      const until = performance.now() + KEEP_TRYING;
      for (let pause = 100; ; pause = Math.min(pause * 2, 2_000)) {
        await sleep(pause);
        try {
          return await this.bus.call(policy.finish, finish);
        } catch (error) {
          if (performance.now() > until || this.inFlight.outOfTime) throw error;
        }
      }
    });
  }

  /** Checks each grant's signature once. */
  private open(signed: SignedGrant): Grant | undefined {
    const known = this.verified.get(signed.signature);
    if (known?.statement === signed.statement) return known.grant;
    if (!this.verifier.verify(signed)) return undefined;
    const grant = JSON.parse(signed.statement) as Grant;
    this.verified.set(signed.signature, { statement: signed.statement, grant });
    return grant;
  }
}
