import { Bus } from '@charter/bus';
import {
  asKind,
  byService,
  judgment,
  policy,
  toDollars,
  type Allowance,
  type Event,
  type Finding,
} from '@charter/contracts';
import {
  conclude,
  nextStep,
  silence,
  speak,
  type Brief,
  type Proceedings,
  type Spoken,
  type Step,
} from '@charter/deliberation';
import { Journal, Leases } from '@charter/event-log';
import { Models } from '@charter/models';
import { Injectable } from '@nestjs/common';
import { Charters } from './charters.ts';
import { Minutes } from './minutes.ts';

type Opened = Event<'deliberation.opened'>;

const TOO_LATE = 'The deadline passed before a ruling was reached.';

/** Carries a deliberation to its end. Each turn is recorded before the next begins, so none is paid for twice. */
@Injectable()
export class Hearings {
  constructor(
    private readonly bus: Bus,
    private readonly journal: Journal,
    private readonly models: Models,
    private readonly charters: Charters,
    private readonly minutes: Minutes,
    private readonly leases: Leases,
  ) {}

  async challenge(event: Event<'action.proposed'>, stopping: AbortSignal): Promise<void> {
    if (!event.facts.challenge) return;
    const opened =
      (await this.minutes.read(asKind('dlb', event.facts.id))).opened ?? (await this.open(event));
    if (opened) await this.hear(opened, stopping);
  }

  async hear(opened: Opened, stopping: AbortSignal): Promise<void> {
    const { id, about, charter } = opened.facts;
    await this.leases.complete({
      id,
      workspace: opened.workspace,
      stopping,
      isDone: async () => !!(await this.minutes.read(id)).concluded,
      work: (signal) => this.argue(opened, signal),
    });
    if (!about) return;
    const state = await this.minutes.read(id);
    const finding = state.concluded!.facts.finding as Finding;
    const opinion = await this.minutes.opinionOf(state);
    await this.bus.call(judgment.rule, { id: about, finding, charter, opinion });
  }

  private async open({
    stream,
    revision,
    workspace,
    facts,
  }: Event<'action.proposed'>): Promise<Opened | undefined> {
    const { id: about, session, agent, action, permission, observed, price, grounds = [] } = facts;
    const { deadline } = facts.challenge!;
    if (!(await this.isWaiting(about))) return undefined;
    const [{ content }, { started }, { version: charter, revision: charterAt }] = await Promise.all([
      this.journal.entry<'action.proposed'>(stream, revision),
      this.bus.call(judgment.spend, { session, charges: [] }),
      this.charters.current(),
    ]);
    const start =
      started === undefined ? undefined : await this.journal.entry<'session.started'>(stream, started);
    const task = start?.content?.task;
    const matter = {
      agent,
      task,
      action,
      permission,
      args: content?.args,
      observed,
      price: toDollars(price),
    };
    const id = asKind('dlb', about);
    const state = await this.minutes.record(
      {
        type: 'deliberation.opened',
        by: byService('dialectic', workspace),
        causes: [about],
        facts: { id, kind: 'challenge', about, session, agent, grounds, charter, charterAt, deadline },
        content: content && { matter },
      },
      ({ opened }) => !opened,
    );
    return state.opened;
  }

  private async isWaiting(action: string): Promise<boolean> {
    return (await this.bus.call(policy.openAction, { id: action }))?.state === 'pending';
  }

  private async argue(opened: Opened, signal: AbortSignal): Promise<void> {
    const { workspace } = opened;
    const { id, kind, session, agent, grounds, parties, charterAt } = opened.facts;
    const [{ charter }, matter] = await Promise.all([
      this.charters.at(charterAt),
      this.minutes.matterOf(opened),
    ]);
    const brief: Brief = { charter, kind, workspace, agent, grounds, parties, matter: matter ?? {} };
    const by = byService('dialectic', workspace);

    for (let state = await this.minutes.read(id); !state.concluded;) {
      const [turns, allowance] = await Promise.all([this.minutes.turnsOf(state), this.pay(opened, state)]);
      const step = nextStep(brief, turns);
      if (step) {
        const { points, ...facts } = matter
          ? await this.take(opened, brief, turns, step, allowance, signal)
          : silence(brief, step, 'abandoned', 'The matter has been erased.');
        state = await this.minutes.record(
          { type: 'deliberation.advanced', by, facts: { ...facts, id }, content: { points } },
          (now) => now.turns.length === turns.length,
        );
      } else {
        const { conclusion, opinion } = conclude(brief, turns);
        const details = { ...opinion, deliberation: id, question: matter?.question as string | undefined };
        state = await this.minutes.record(
          {
            type: 'deliberation.concluded',
            by,
            facts: { ...conclusion, id, session, parties },
            content: { details },
          },
          (now) => !now.concluded,
        );
      }
    }
  }

  /** Policy charges each turn once, however often it is told. */
  private async pay({ facts: { id, session } }: Opened, { turns }: Proceedings): Promise<Allowance> {
    if (!session) return { left: null };
    const charges = turns.map(({ revision, facts: { cost } }) => ({ id: `${id}#${revision}`, cost }));
    return this.bus.call(judgment.spend, { session, charges });
  }

  private async take(
    { facts: { about, deadline } }: Opened,
    brief: Brief,
    turns: Spoken[],
    step: Step,
    { left, stopped }: Allowance,
    signal: AbortSignal,
  ): Promise<Spoken> {
    signal.throwIfAborted();
    if (stopped) return silence(brief, step, 'abandoned', stopped);
    if (about && !(await this.isWaiting(about)))
      return silence(brief, step, 'abandoned', 'The action no longer waits for a ruling.');
    const remaining = deadline - Date.now();
    if (remaining <= 0) return silence(brief, step, 'timeout', TOO_LATE);
    const late = AbortSignal.timeout(Math.ceil(remaining));
    try {
      return await speak(this.models, brief, turns, step, { left, signal: AbortSignal.any([signal, late]) });
    } catch (error) {
      if (!late.aborted) throw error;
      return silence(brief, step, 'timeout', TOO_LATE);
    }
  }
}
