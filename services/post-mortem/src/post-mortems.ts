import { Bus } from '@charter/bus';
import {
  byService,
  derivedFrom,
  kindOf,
  newId,
  Problem,
  requireManager,
  verbs,
  type Event,
  type PostMortemReport,
  type PostMortemTrigger,
} from '@charter/contracts';
import { Journal, Leases, REVISIONS, Snapshots, Streams } from '@charter/event-log';
import { Lifecycle } from '@charter/hosting';
import { ReadModels, RecordedReaction } from '@charter/read-models';
import { withTraceparent } from '@charter/telemetry';
import { Injectable, type OnApplicationBootstrap, type OnModuleInit } from '@nestjs/common';
import type { Setting } from './history.ts';
import { Incidents, type Incident } from './incidents.ts';
import { Inquiry, type Result } from './inquiry.ts';
import { Proposer } from './proposer.ts';
import { Tables } from './tables.ts';

const TRIGGERS = ['outcome.recorded', 'assumption.broken', 'approval.rejected'] as const;
type Trigger = Event<(typeof TRIGGERS)[number]>;

interface Occasion {
  id: string;
  workspace: string;
  trigger: PostMortemTrigger;
  since: number;
  /** Left out for a search of all recent history. */
  gather?: (setting: Setting) => Promise<Incident | undefined>;
}

/** Starts post-mortems, and records how each ended. */
@Injectable()
export class PostMortems implements OnModuleInit, OnApplicationBootstrap {
  private readonly reaction: RecordedReaction<Trigger['type']>;
  private readonly streams: Streams<{ revision: number }>;

  constructor(
    private readonly bus: Bus,
    private readonly journal: Journal,
    private readonly incidents: Incidents,
    private readonly inquiry: Inquiry,
    private readonly proposer: Proposer,
    private readonly tables: Tables,
    private readonly leases: Leases,
    models: ReadModels,
    snapshots: Snapshots,
    lifecycle: Lifecycle,
  ) {
    this.streams = new Streams({ ...REVISIONS, contentKey: () => 'post-mortems' }, journal, snapshots);
    const react = (event: Trigger): Promise<void> => withTraceparent(event.trace, () => this.react(event));
    this.reaction = new RecordedReaction(
      { name: 'post-mortems', service: 'post-mortem', types: TRIGGERS, react },
      journal,
      models,
    );
    lifecycle.onStop(() => this.reaction.stop());
  }

  onModuleInit(): void {
    this.bus.handle(verbs.postmortem, async ({ caller, input: { about } }) => {
      requireManager(caller, 'ask for a post-mortem');
      const report = await this.onRequest(caller.workspace, about);
      if (report) return report;
      throw new Problem(
        'not-found',
        `No failure is recorded about ${about}. Record one with \`charter outcome ${about} --failed\`.`,
      );
    });
  }

  onApplicationBootstrap(): void {
    this.reaction.start();
  }

  onRequest(
    workspace: string,
    about?: string,
  ): Promise<(PostMortemReport & Pick<Result, 'made'>) | undefined> {
    const occasion: Occasion = { id: newId('pmt'), workspace, trigger: 'request', since: Date.now() };
    if (about !== undefined)
      occasion.gather = (setting) =>
        this.incidents[kindOf(about) === 'asm' ? 'ofAssumption' : 'ofFailure'](setting, about);
    return this.hold(occasion);
  }

  private async react(event: Trigger): Promise<void> {
    if (event.type === 'outcome.recorded' && event.facts.ok) return;
    const id = `pmt_${derivedFrom(20, event.id)}`;
    const occasion = { id, workspace: event.workspace, since: event.at, ...this.startOf(event) };
    let held = false;
    await this.leases.complete({
      ...{ id, workspace: event.workspace, service: 'post-mortem', stopping: this.tables.stopping },
      isDone: async () => held || (await this.journal.store.read(`postmortem-${id}`, 0, 1)).length > 0,
      work: async () => {
        await this.hold(occasion);
        held = true;
      },
    });
  }

  private startOf(event: Trigger): Pick<Occasion, 'trigger' | 'gather'> {
    switch (event.type) {
      case 'outcome.recorded':
        return {
          trigger: 'failure',
          gather: (setting) => this.incidents.ofFailure(setting, event.facts.about),
        };
      case 'assumption.broken':
        return {
          trigger: 'assumption',
          gather: (setting) => this.incidents.ofAssumption(setting, event.facts.id),
        };
      case 'approval.rejected':
        return { trigger: 'rejections', gather: (setting) => this.incidents.ofRejections(setting, event) };
    }
  }

  private async hold({
    id,
    workspace,
    trigger,
    since,
    gather,
  }: Occasion): Promise<(PostMortemReport & Pick<Result, 'made'>) | undefined> {
    const standing = await this.proposer.standing();
    const setting = { workspace, charter: standing.charter, breathe: this.tables.pace() };
    const incident = await gather?.(setting);
    if (gather && !incident) return undefined;
    const {
      rootCause,
      records = [],
      heldOut,
      made,
      ...result
    } = await this.inquiry.hold(id, setting, standing, since, incident);
    const about = incident?.about;
    const causes = [...new Set([...(incident?.records ?? []), ...records])];
    const sealing = incident && { id: incident.key, bytes: await this.journal.keys.ensure(incident.key) };
    await this.streams.run(`postmortem-${id}`, (turn) => {
      if (turn.state.revision >= 0) return;
      const facts = { id, trigger, about, ...result };
      turn.record(
        [
          {
            type: 'postmortem.concluded',
            by: byService('post-mortem', workspace),
            causes,
            facts,
            content: { rootCause },
          },
        ],
        sealing,
      );
    });
    const { finding, proposal, heuristic } = result;
    return { id, about, finding, rootCause, proposal, heuristic, heldOut, made };
  }
}
