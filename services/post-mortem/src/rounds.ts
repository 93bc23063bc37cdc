import { setTimeout as sleep } from 'node:timers/promises';
import { Bus } from '@charter/bus';
import {
  byService,
  ORG,
  Problem,
  requireManager,
  verbs,
  type OutputOf,
  type ProposeRequest,
} from '@charter/contracts';
import { Journal, recordOnce } from '@charter/event-log';
import { Lifecycle } from '@charter/hosting';
import { Reaction, ReadModels } from '@charter/read-models';
import { logger } from '@charter/telemetry';
import { Injectable, type OnApplicationBootstrap, type OnModuleInit } from '@nestjs/common';
import { Auditor } from './auditor.ts';
import { Gardener } from './gardener.ts';
import { PostMortems } from './post-mortems.ts';
import { Proposer } from './proposer.ts';
import { Scientist } from './scientist.ts';
import { Tables } from './tables.ts';

type Made = OutputOf<typeof verbs.learn>['items'];
type Role = Made[number]['role'];

const LONGEST_WAIT = 3_600_000;
const RETRY = 5_000;

/** The schedule. A proposal's id comes from its topic, so a round that two replicas make adds nothing twice. */
@Injectable()
export class Rounds implements OnModuleInit, OnApplicationBootstrap {
  private readonly reaction: Reaction;
  private alarm = new AbortController();
  private ticking: Promise<void> | undefined;

  constructor(
    private readonly bus: Bus,
    private readonly journal: Journal,
    private readonly proposer: Proposer,
    private readonly tables: Tables,
    private readonly postMortems: PostMortems,
    private readonly gardener: Gardener,
    private readonly scientist: Scientist,
    private readonly auditor: Auditor,
    models: ReadModels,
    lifecycle: Lifecycle,
  ) {
    const react = (): Promise<void> => Promise.resolve(this.alarm.abort());
    this.reaction = new Reaction(
      { name: 'rounds', types: ['charter.applied', 'experiment.started'], react },
      journal,
      models,
    );
    lifecycle.onStop(async () => void (await Promise.all([this.reaction.stop(), this.ticking])));
  }

  onModuleInit(): void {
    this.bus.handle(verbs.learn, async ({ caller, input }) => {
      requireManager(caller, 'start a round');
      return { items: await this.make([caller.workspace], input.role) };
    });
  }

  onApplicationBootstrap(): void {
    this.reaction.start();
    this.ticking = this.tick();
  }

  private async tick(): Promise<void> {
    const { stopping } = this.tables;
    while (!stopping.aborted) {
      this.alarm = new AbortController();
      const signal = AbortSignal.any([stopping, this.alarm.signal]);
      const next = await this.attend().catch((error: unknown) => {
        logger[error instanceof Problem ? 'debug' : 'error'](
          { err: error },
          'A round of learning could not be made',
        );
        return Date.now() + RETRY;
      });
      await sleep(Math.max(1, Math.min(next - Date.now(), LONGEST_WAIT)), undefined, { signal }).catch(
        () => undefined,
      );
    }
  }

  /** Does what has fallen due, and says when to look again. Rounds are counted from the first charter. */
  private async attend(): Promise<number> {
    const { charter, founded, experiments } = await this.proposer.standing();
    const now = Date.now();
    const running = experiments.filter(({ ended }) => !ended);
    for (const experiment of running) if (experiment.until <= now) await this.scientist.review(experiment);

    const { every } = charter.learning;
    const due = now - ((now - founded) % every);
    const stream = `round-${due}`;
    if (due > founded && (await this.journal.store.read(stream, 0, 1)).length === 0) {
      await this.make(Object.keys(charter.workspaces));
      await recordOnce(this.journal, stream, {
        type: 'round.made',
        by: byService('post-mortem', ORG),
        facts: { due },
      });
    }
    return Math.min(due + every, ...running.map(({ until }) => until).filter((until) => until > now));
  }

  private async make(workspaces: string[], only?: Role): Promise<Made> {
    const made: Made = [];
    const offer = async (role: Role, draw: () => Promise<ProposeRequest[]>): Promise<void> => {
      for (const request of (only ?? role) === role ? await draw() : []) {
        if (request.workspace !== ORG && !workspaces.includes(request.workspace)) continue;
        const { id, made: isNew } = await this.proposer.offer(request);
        if (id && isNew) made.push({ id, role, summary: request.summary });
      }
    };
    await offer('gardener', async () => this.gardener.round(await this.proposer.standing()));
    for (const workspace of workspaces) {
      const report =
        (only ?? 'post-mortem') === 'post-mortem' ? await this.postMortems.onRequest(workspace) : undefined;
      if (report?.made) made.push({ id: report.proposal!, role: 'post-mortem', summary: report.rootCause! });
      await offer('scientist', async () => this.scientist.round(await this.proposer.standing(), workspace));
      await offer('auditor', async () => this.auditor.round(await this.proposer.standing(), workspace));
    }
    return made;
  }
}
