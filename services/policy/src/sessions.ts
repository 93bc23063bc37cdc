import {
  assess,
  chainOf,
  lineage,
  pauseOf,
  rootFacts,
  spell,
  type Actor,
  type Control,
  type Tree,
} from '@charter/authority';
import { Bus } from '@charter/bus';
import {
  attribute,
  hashToken,
  newIdUnder,
  newRootSessionId,
  newSessionToken,
  policy,
  Problem,
  sessionStreamOf,
  verbs,
  type Caller,
  type OutputOf,
  type RequestOf,
} from '@charter/contracts';
import { Journal, type Entry } from '@charter/event-log';
import { forbids, reach, type Verdict } from '@charter/permissions';
import { Injectable, type OnModuleInit } from '@nestjs/common';
import { ControlLog } from './control-log.ts';
import { LimitCounter } from './limit-counter.ts';
import { casesFor, strictestOf } from './rules/can.ts';
import { activeLineage, asOfNow } from './rules/identity.ts';
import { decideLapses } from './rules/lapses.ts';
import { checkVisible, decideEnd, decideSpawn, unfinishedIn } from './rules/sessions.ts';
import { imaginedSession, permissionsOf, sessionStatusOf, statusOf } from './rules/status.ts';
import { Trees } from './trees.ts';

/** Starts and ends sessions, and says what they may do. */
@Injectable()
export class Sessions implements OnModuleInit {
  constructor(
    private readonly bus: Bus,
    private readonly journal: Journal,
    private readonly control: ControlLog,
    private readonly trees: Trees,
    private readonly limits: LimitCounter,
  ) {}

  onModuleInit(): void {
    const { bus } = this;
    bus.handle(verbs.spawn, (request) => this.spawn(request));
    bus.handle(verbs.end, ({ caller, input }) => this.end(caller, input));
    bus.handle(verbs.status, ({ caller }) => this.status(caller));
    bus.handle(verbs.can, (request) => this.can(request));
    bus.handle(verbs.permissions, async ({ caller, input: { agent, limit, cursor } }) => {
      const all = await this.asking(caller, agent, (control, line, now) =>
        permissionsOf(control, caller.workspace, line, now),
      );
      const end = (Number(cursor) || 0) + limit;
      return { items: all.slice(end - limit, end), next: end < all.length ? String(end) : undefined };
    });
    bus.handle(policy.reach, ({ session, patterns, now: immediately }) =>
      this.probe(session, (control, tree, now) => {
        const line = activeLineage(control, tree, session, now);
        const { workspace } = rootFacts(tree);
        const stopped = immediately && pauseOf(control, workspace, line);
        const chain = chainOf(control, workspace, line);
        return patterns.map((pattern) => !stopped && reach(chain, pattern, now) === 'possible');
      }),
    );
    bus.handle(policy.forbidden, ({ session, permissions }) =>
      this.probe(session, (control, tree, now) => {
        const chain = chainOf(control, rootFacts(tree).workspace, lineage(tree, session));
        return permissions.map((permission) => chain.length === 0 || forbids(chain, permission, now));
      }),
    );
  }

  private spawn({ caller, input }: RequestOf<typeof verbs.spawn>): Promise<OutputOf<typeof verbs.spawn>> {
    const id = caller.kind === 'session' ? newIdUnder(caller.session, 'ses') : newRootSessionId();
    const token = newSessionToken(id);
    const { task } = input;
    if (task === undefined) throw new Problem('invalid', 'A session needs a `task`, or `work` to take up.');
    const spawn = { ...input, task, id, tokenHash: hashToken(token) };
    return this.trees.decide(id, (turn, { tree, control, now }) => {
      const started = decideSpawn(
        tree,
        control,
        { by: attribute(caller), caller: asOfNow(control, caller) },
        spawn,
        now,
      );
      turn.record([started]);
      return { id, token, expires: new Date(started.facts.expiresAt).toISOString() };
    });
  }

  private end(
    caller: Caller,
    { id, unlessWaiting }: RequestOf<typeof verbs.end>['input'],
  ): Promise<OutputOf<typeof verbs.end>> {
    return this.trees.decide(id, async (turn, setting) => {
      checkVisible(turn.state, caller, id);
      if (!turn.state.sessions.has(id)) {
        if (await turn.closed(id)) return { ended: [] };
        throw new Problem('not-found', `There is no session ${id}. See \`charter sessions\`.`);
      }
      const drafts = decideEnd(turn.state, asOfNow(setting.control, caller), id);
      const ended = drafts.map(({ facts }) => facts.session);
      const waiting = unlessWaiting ? unfinishedIn(turn.state, ended) : 0;
      if (waiting > 0) return { ended: [], waiting };
      turn.record(drafts);
      turn.record(decideLapses(setting));
      return { ended };
    });
  }

  private async status(caller: Caller): Promise<OutputOf<typeof verbs.status>> {
    const control = await this.control.current();
    if (caller.kind !== 'session') return statusOf(control, caller);
    const { revision, ...status } = await this.trees.read(caller.session, ({ state, now }) =>
      sessionStatusOf(control, state, caller, now),
    );
    const startOf = (at: number): Promise<Entry<'session.started'>> =>
      this.journal.entry(sessionStreamOf(caller.session), at);
    const { event, content } = await startOf(revision);
    const work = content?.work ?? (event.facts.work ? (await startOf(0)).content?.work : undefined);
    return { ...statusOf(control, caller), task: content?.task, work, ...status };
  }

  private async can({ caller, input }: RequestOf<typeof verbs.can>): Promise<OutputOf<typeof verbs.can>> {
    const { workspace } = caller;
    const { action, args = {} } = input;
    const { decision, rule, reason } = await this.asking(caller, input.agent, (control, line, now) => {
      const permission = spell(control, workspace, input.permission);
      const cases = casesFor(control, workspace, { permission, action, args, now });
      const judged = (overLimit?: true): Verdict =>
        strictestOf(cases.map((call) => assess(control, workspace, line, { ...call, overLimit })));
      const verdict = judged();
      if (verdict.decision !== 'auto' || verdict.limits.length === 0) return verdict;
      return this.limits
        .wouldFit(control, workspace, verdict.limits)
        .then((fits) => (fits ? verdict : judged(true)));
    });
    return { decision, rule: rule?.pattern ?? null, ruleId: rule?.id, reason };
  }

  /** Answers for the calling session, or for a member as if they had spawned that agent. */
  private async asking<Answer>(
    caller: Caller,
    agent: string | undefined,
    answer: (control: Control, line: readonly Actor[], now: number) => Answer | Promise<Answer>,
  ): Promise<Answer> {
    const control = await this.control.current();
    if (caller.kind !== 'session')
      return answer(control, imaginedSession(control, caller.workspace, agent), Date.now());
    if (agent !== undefined && agent !== caller.agent)
      throw new Problem('invalid', 'A session can ask only about itself.');
    return this.trees.read(caller.session, ({ state, now }) =>
      answer(control, activeLineage(control, state, caller.session, now), now),
    );
  }

  private async probe<Answer>(
    session: string,
    answer: (control: Control, tree: Tree, now: number) => Answer,
  ): Promise<Answer> {
    const control = await this.control.current();
    return this.trees.read(session, ({ state, now }) => answer(control, state, now));
  }
}
