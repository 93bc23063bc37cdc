import {
  bySession,
  callDigest,
  isCurrent,
  isShadowed,
  rootFacts,
  versionOf,
  wasDecided,
  type Control,
  type Tree,
  type UsedKey,
} from '@charter/authority';
import { Bus } from '@charter/bus';
import {
  policy,
  Problem,
  toDollars,
  type Attribution,
  type Authorisation,
  type AuthoriseRequest,
  type CallRequest,
  type Claim,
  type Draft,
  type Repeatable,
} from '@charter/contracts';
import { fingerprint, type Turn } from '@charter/event-log';
import { parsePermission } from '@charter/permissions';
import { annotate, metrics } from '@charter/telemetry';
import { Injectable, type OnModuleInit } from '@nestjs/common';
import { ControlLog } from './control-log.ts';
import { Experiments } from './experiments.ts';
import { LimitCounter } from './limit-counter.ts';
import { decideCall, type Limits, type Uncounted } from './rules/calls.ts';
import { decideClaim } from './rules/claims.ts';
import { activeLineage } from './rules/identity.ts';
import { Trees } from './trees.ts';

const ATTEMPTS = 8;

/** What one call's decision has learnt so far. It outlives the turns that make it. */
interface Progress {
  control: Control;
  /** The authorisation that a control event overtook. */
  overtaken?: string;
  counted?: Limits;
  /** Set by the first turn. */
  subject?: { by: Attribution; agent: string; key: Repeatable['key'] };
  /** The waiting action that is being claimed, which a limit counts in place of the request. */
  claimed?: { id: string; by: Attribution };
  /** The decision that the last turn recorded. */
  recorded?: Draft;
}

/** Grants leave to send. Nothing is granted until the log shows that no control event came first. */
@Injectable()
export class Authoriser implements OnModuleInit {
  constructor(
    private readonly bus: Bus,
    private readonly control: ControlLog,
    private readonly trees: Trees,
    private readonly limits: LimitCounter,
    private readonly experiments: Experiments,
  ) {}

  onModuleInit(): void {
    this.bus.handle(policy.authorise, (request) => this.authorise(request));
    this.bus.handle(policy.claim, (request) =>
      this.confirmed<Claim | null>(request, (turn, progress) =>
        this.claim(turn, progress, request.call.id, request),
      ),
    );
  }

  private authorise(request: AuthoriseRequest): Promise<Authorisation> {
    const { id, permission } = request.call;
    parsePermission(permission);
    return this.confirmed<Authorisation>(request, (turn, progress) => {
      if (progress.overtaken) return this.decide(turn, progress, request);
      if (wasDecided(turn.state, id)) return { answer: 'repeat', id };
      return request.idempotency
        ? this.decideUnlessRepeated(turn, progress, request)
        : this.decide(turn, progress, request);
    });
  }

  private async confirmed<Reply extends Authorisation | null>(
    request: CallRequest,
    decide: (turn: Turn<Tree>, progress: Progress) => Reply | Uncounted | Promise<Reply | Uncounted>,
  ): Promise<Reply> {
    const progress: Progress = { control: await this.control.current() };
    if (progress.control.experiments.size > 0)
      progress.control = await this.experiments.enrol(progress.control, request);
    for (let attempt = 0; attempt < ATTEMPTS; attempt++) {
      const reply = await this.trees.run(request.call.id, (turn) => {
        progress.recorded = undefined;
        if (progress.overtaken) this.void(turn, progress.overtaken);
        return decide(turn, progress);
      });
      if (reply?.answer === 'uncounted') {
        progress.counted = await this.count(progress, request, reply.limits);
        continue;
      }
      const latest = reply?.answer === 'authorised' ? await this.control.current() : progress.control;
      if (reply?.answer !== 'authorised' || latest.revision === progress.control.revision) {
        report(progress);
        return reply as Reply;
      }
      progress.control = latest;
      progress.overtaken = reply.id;
      // A void and the next decision are one append, so there is no chance to count in between.
      progress.counted ??= [];
    }
    throw new Problem(
      'unavailable',
      'The charter kept changing while this call was being decided. Try again.',
    );
  }

  private void(turn: Turn<Tree>, id: string): void {
    const action = turn.state.actions.get(id);
    if (action?.state !== 'running') throw new Problem('unavailable', 'Deciding this call took too long.');
    turn.record([{ type: 'action.voided', by: bySession(turn.state, action.call.session), facts: { id } }]);
  }

  private async count(
    { control, subject, claimed }: Progress,
    { call }: CallRequest,
    limits: Limits,
  ): Promise<Limits> {
    const claim = claimed?.id ?? subject?.key?.asked ?? call.id;
    const by = (claimed ?? subject)?.by;
    return by && (await this.limits.count(control, by, claim, limits)) ? limits : [];
  }

  private subjectOf(
    turn: Turn<Tree>,
    progress: Progress,
    request: AuthoriseRequest,
  ): NonNullable<Progress['subject']> {
    if (progress.overtaken && progress.subject) return progress.subject;
    const { call, idempotency } = request;
    const { agent } = activeLineage(progress.control, turn.state, call.session, turn.now).at(-1)!;
    const key = idempotency && {
      id: fingerprint(turn.key, [call.session, idempotency.key]),
      asked: fingerprint(turn.key, [
        call.session,
        idempotency.key,
        call.action,
        idempotency.asked ?? request.args,
      ]),
    };
    return (progress.subject = { by: bySession(turn.state, call.session), agent, key });
  }

  private async decideUnlessRepeated(
    turn: Turn<Tree>,
    progress: Progress,
    request: AuthoriseRequest,
  ): Promise<Authorisation | Uncounted> {
    const subject = this.subjectOf(turn, progress, request);
    const used = subject.key && (await turn.closed<UsedKey>(subject.key.id));
    if (!used) return this.decide(turn, progress, request, subject);
    if (used.asked === subject.key?.asked) return { answer: 'repeat', id: used.action };
    throw new Problem(
      'conflict',
      `This idempotency key was used for a different call, ${used.action}. Use a new key.`,
    );
  }

  private decide(
    turn: Turn<Tree>,
    progress: Progress,
    request: AuthoriseRequest,
    { agent, key } = this.subjectOf(turn, progress, request),
  ): Authorisation | Uncounted {
    const { call, args, join } = request;
    const { control, counted, overtaken } = progress;
    if (!overtaken && !isCurrent(control, rootFacts(turn.state).workspace, call))
      return { answer: 'outdated' };

    const digest = join && callDigest(turn.key, call, args);
    const joined = digest && turn.state.joinable.get(digest);
    if (joined && !isShadowed(this.trees.setting(turn, control), call)) {
      // Charter cannot run a harness's tool, so the harness's own retry is what uses the approval.
      return (call.runner && this.claim(turn, progress, joined, request)) || { answer: 'repeat', id: joined };
    }

    const repeat = (awaited: boolean): Repeatable => ({
      digest: digest ?? (awaited ? callDigest(turn.key, call, args) : undefined),
      key,
      // A harness runs each call that it is allowed, so only a call that waits can be joined.
      joinable: awaited || !call.runner ? join : undefined,
    });
    const { drafts, reply } = decideCall(this.trees.setting(turn, control), request, {
      agent,
      repeat,
      counted,
    });
    turn.record(drafts);
    progress.recorded = drafts.at(-1);
    return reply;
  }

  private claim(
    turn: Turn<Tree>,
    progress: Progress,
    id: string,
    request: CallRequest,
  ): Claim | Uncounted | null {
    const digest = callDigest(turn.key, request.call, request.args);
    const { drafts, reply } = decideClaim(
      this.trees.setting(turn, progress.control),
      id,
      request,
      digest,
      progress.counted,
    );
    if (reply?.answer === 'uncounted')
      progress.claimed = { id, by: bySession(turn.state, request.call.session) };
    turn.record(drafts);
    progress.recorded = drafts.at(-1);
    return reply;
  }
}

const DECISIONS = { 'action.authorised': 'auto', 'action.proposed': 'approve', 'action.denied': 'deny' };

function report({ recorded, control }: Progress): void {
  if (
    recorded?.type !== 'action.authorised' &&
    recorded?.type !== 'action.proposed' &&
    recorded?.type !== 'action.denied'
  )
    return;
  const { id, agent, rule, price } = recorded.facts;
  const { workspace } = recorded.by;
  const decision = 'approval' in recorded.facts ? 'approved' : DECISIONS[recorded.type];
  annotate({
    'charter.action.id': id,
    'charter.decision': decision,
    'charter.rule': rule,
    'charter.version': versionOf(control),
  });
  metrics.decision({ decision, workspace, agent });
  if (price > 0 && recorded.type === 'action.authorised')
    metrics.spend(toDollars(price), { workspace, agent });
}
