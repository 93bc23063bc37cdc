import { setMaxListeners } from 'node:events';
import { Bus } from '@charter/bus';
import { ORG, Problem, rebuildIn, rootOf, sessionStreamOf, type Caller } from '@charter/contracts';
import { Journal } from '@charter/event-log';
import { Lifecycle } from '@charter/hosting';
import { Projection, ReadModels, type Row } from '@charter/read-models';
import { Injectable, type OnApplicationBootstrap, type OnModuleInit } from '@nestjs/common';
import { projectActions } from './rules/actions.ts';
import { projectAmendments } from './rules/amendments.ts';
import { projectAttention } from './rules/attention-rows.ts';
import { projectChallenges, projectDeliberations } from './rules/challenges.ts';
import { projectConstitution } from './rules/constitution.ts';
import { projectDays } from './rules/days.ts';
import { projectDue } from './rules/due.ts';
import { projectGraph } from './rules/graph.ts';
import { projectMemories } from './rules/memory-graph.ts';
import { projectLearning } from './rules/learning.ts';
import { inTurn } from './rules/projector.ts';
import { projectQueue } from './rules/queue.ts';
import { projectReasoning } from './rules/reasoning-rows.ts';
import { projectSessions } from './rules/sessions.ts';
import { projectWork } from './rules/work-rows.ts';
import { projectTurnouts } from './rules/triage.ts';

/** This service's read models. They advance together, so the queue and the graph never disagree. */
@Injectable()
export class Records implements OnModuleInit, OnApplicationBootstrap {
  readonly projection: Projection;
  private readonly draining = new AbortController();

  constructor(
    private readonly bus: Bus,
    private readonly journal: Journal,
    private readonly models: ReadModels,
    lifecycle: Lifecycle,
  ) {
    this.projection = new Projection(
      {
        name: 'decision-queue',
        version: 1,
        tables: [
          'Action',
          'Session',
          'QueueItem',
          'Node',
          'Edge',
          'Due',
          'Signal',
          'Work',
          'Reasoning',
          'Metric',
          'Question',
          'Done',
          'Expected',
          'Challenge',
          'Turnout',
          'Usage',
          'Day',
          'Edition',
          'ClauseChange',
          'Hit',
        ],
        apply: inTurn([
          projectActions,
          projectSessions,
          projectDays,
          projectQueue,
          projectGraph,
          projectLearning,
          projectMemories,
          projectConstitution,
          projectDue,
          projectChallenges,
          projectDeliberations,
          projectWork,
          projectReasoning,
          projectAttention,
          projectAmendments,
          projectTurnouts,
        ]),
      },
      journal,
      models,
    );
    setMaxListeners(0, this.draining.signal);
    lifecycle.readyWhen('projection', () => this.projection.caughtUp());
    lifecycle.onDrain(() => this.draining.abort());
    lifecycle.onStop(() => this.projection.stop());
  }

  onModuleInit(): void {
    this.bus.handle(rebuildIn('decision-queue'), () => this.projection.rebuild());
  }

  onApplicationBootstrap(): void {
    this.projection.start();
  }

  /** Looks again whenever the read models move, until the answer is final or the time is up. */
  async until<Answer>(
    seconds: number,
    look: () => Promise<Answer>,
    isFinal: (answer: Answer) => boolean,
  ): Promise<Answer> {
    if (seconds === 0) return this.projection.whole(look);
    const over = new AbortController();
    const giveUp = (): void => over.abort();
    const timer = setTimeout(giveUp, seconds * 1000);
    this.draining.signal.addEventListener('abort', giveUp);
    try {
      for (;;) {
        // Listening before looking means that no change falls between the two.
        const moved = this.projection.advanced(over.signal);
        const answer = await this.projection.whole(look);
        if (isFinal(answer) || over.signal.aborted || this.draining.signal.aborted) return answer;
        await moved;
      }
    } finally {
      clearTimeout(timer);
      this.draining.signal.removeEventListener('abort', giveUp);
      giveUp();
    }
  }

  /** People see their workspace. A session sees what it and its descendants did, and what belongs to no session. */
  async maySee(caller: Caller, record: { workspace: string; session?: string | null }): Promise<boolean> {
    if (record.workspace !== caller.workspace && record.workspace !== ORG) return false;
    if (caller.kind !== 'session' || !record.session) return true;
    if (rootOf(record.session) !== rootOf(caller.session)) return false;
    let session: string | null | undefined = record.session;
    while (session && session !== caller.session)
      session = (await this.models.get('Session', session))?.parent;
    return !!session;
  }

  /** Refuses alike what does not exist and what the caller may not see. */
  async visible<Found extends { workspace: string; session?: string | null }>(
    caller: Caller,
    id: string,
    record: Found | undefined,
  ): Promise<Found> {
    if (record && (await this.maySee(caller, record))) return record;
    throw new Problem(
      'not-found',
      `There is no ${id} that you can see in the workspace ${caller.workspace}.`,
    );
  }

  async taskOf({ id, revision }: Row<'Session'>): Promise<string | undefined> {
    return (await this.journal.entry<'session.started'>(sessionStreamOf(id), revision)).content?.task;
  }
}
