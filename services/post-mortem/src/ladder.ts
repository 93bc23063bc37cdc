import { setTimeout as sleep } from 'node:timers/promises';
import { rulesOf, stageOf, underDemotions } from '@charter/authority';
import { Bus } from '@charter/bus';
import { own } from '@charter/charter';
import { Problem, trust, verbs, type Event, type Rung } from '@charter/contracts';
import { Journal } from '@charter/event-log';
import { Lifecycle } from '@charter/hosting';
import { covers } from '@charter/permissions';
import { Reaction, ReadModels, type Row } from '@charter/read-models';
import { Injectable, type OnApplicationBootstrap, type OnModuleInit } from '@nestjs/common';
import { History } from './history.ts';
import { Proposer, type Standing } from './proposer.ts';
import { TrackRecord, type Judgment, type Track } from './rules/track-record.ts';
import { Tables } from './tables.ts';

/** A record is the latest so many of each kind of judgment, so it costs the same however long the log is. */
const LATEST = 2_000;
/** A look for promotions is followed by a rest this many times as long. */
const REST = 10;

/** Imported runs have no `outcome`, and an agent's word for its own success counts for nothing. */
const KINDS = {
  failed: { basis: 'outcome', ok: false, outcome: { not: null } },
  rejected: { basis: 'approval', ok: false },
  approved: { basis: 'approval', ok: true },
  succeeded: { basis: 'outcome', ok: true, byPerson: true },
} as const satisfies Record<Judgment['kind'], object>;

/** Under `review: git`, a promotion waits until a folder that has it is applied. */
function waitingFor({ waiting, charter }: Standing, { agent, rule, permission }: Track): string | undefined {
  return waiting.find(
    ({ id, workspace, edits }) =>
      edits.some(
        (edit) => edit.op === 'promote' && edit.from === rule.id && covers(permission, edit.pattern),
      ) && !rulesOf(charter, workspace, agent).some(({ earned }) => earned === id),
  )?.id;
}

/** Keeps the track record. It proposes promotions, and reports failures to policy. */
@Injectable()
export class Ladder implements OnModuleInit, OnApplicationBootstrap {
  private readonly reactions: Reaction[];
  /** When each workspace's latest look for promotions began. */
  private readonly looked = new Map<string, number>();
  private restsUntil = 0;

  constructor(
    private readonly bus: Bus,
    private readonly models: ReadModels,
    private readonly history: History,
    private readonly proposer: Proposer,
    private readonly tables: Tables,
    journal: Journal,
    lifecycle: Lifecycle,
  ) {
    this.reactions = [
      new Reaction(
        { name: 'demotions', types: ['outcome.recorded'], react: (event) => this.demote(event) },
        journal,
        models,
      ),
      new Reaction(
        {
          name: 'promotions',
          types: ['approval.granted', 'outcome.recorded'],
          react: (event, stopping) => this.promote(event, stopping),
        },
        journal,
        models,
      ),
    ];
    lifecycle.onStop(async () => void (await Promise.all(this.reactions.map((one) => one.stop()))));
  }

  onModuleInit(): void {
    this.bus.handle(verbs.trust, async ({ caller, input }) => ({
      items: await this.rungs(caller.workspace, input.agent),
    }));
  }

  onApplicationBootstrap(): void {
    for (const reaction of this.reactions) reaction.start();
  }

  private async rungs(workspace: string, only: string | undefined): Promise<Rung[]> {
    const standing = await this.proposer.standing();
    if (only !== undefined && !own(own(standing.charter.workspaces, workspace)?.agents ?? {}, only))
      throw new Problem('not-found', `The workspace ${workspace} has no agent named ${only}.`);
    const record = await this.whole(standing, workspace);
    const tracks = record.all().filter(({ agent }) => agent === (only ?? agent));
    return tracks.map((track) => {
      const { agent, permission, rule, marks } = track;
      const counts = { approved: 0, rejected: 0, succeeded: 0, failed: 0 };
      for (const { kind } of marks.values()) counts[kind]++;
      const { readiness, earned } = record.readinessOf(track);
      const demotion = record.demotionOf(track);
      return {
        ...{ agent, permission, rule: rule.id, stage: stageOf(rule), ...counts, ready: !!earned, readiness },
        proposal: waitingFor(standing, track),
        demotedAt: demotion && new Date(demotion.at).toISOString(),
      };
    });
  }

  private async demote({ workspace, at, facts }: Event<'outcome.recorded'>): Promise<void> {
    if (facts.ok) return;
    const standing = await this.proposer.standing();
    const { charter, waiting } = standing;
    const { demote } = charter.trust;
    const agents = Object.values(own(charter.workspaces, workspace)?.agents ?? {});
    const isAtStake =
      demote.some(({ permission }) => permission) ||
      agents.some(({ rules }) => rules?.some(({ earned }) => earned)) ||
      waiting.some(({ edits }) => edits.some(({ op }) => op === 'promote'));
    if (!isAtStake) return;

    const earliest = at - Math.max(0, ...demote.map(({ failures, within }) => (failures > 1 ? within : 0)));
    const record = await this.read(standing, workspace, ['failed'], { gte: earliest, lte: at });
    for (const track of record.all()) {
      if (!track.marks.has(facts.id)) continue;
      const { stage, failures } = record.sentenceOf(track);
      if (failures.length > 0)
        await this.bus.call(trust.distrust, {
          workspace,
          agent: track.agent,
          rule: track.rule.id,
          stage,
          failures,
        });
    }
  }

  private async promote({ workspace, at }: Event, stopping: AbortSignal): Promise<void> {
    if (at < (this.looked.get(workspace) ?? 0)) return;
    await sleep(Math.max(0, this.restsUntil - Date.now()), undefined, { signal: stopping });
    const began = Date.now();
    const standing = await this.proposer.standing();
    if (await this.hasOutcomes(standing, workspace)) {
      const reading = performance.now();
      const record = await this.whole(standing, workspace);
      this.restsUntil = Date.now() + REST * (performance.now() - reading);
      for (const track of record.all())
        if (!waitingFor(standing, track)) await this.offer(record, track, workspace);
    }
    this.looked.set(workspace, began);
  }

  private async offer(record: TrackRecord, track: Track, workspace: string): Promise<void> {
    const { earned } = record.readinessOf(track);
    if (!earned) return;
    const { topic, edits, evidence: details, causes } = earned;
    const gain =
      edits[0]!.stage === 2
        ? `which would have saved ${String(details.saved)} approvals`
        : 'so that nobody is told';
    const summary = `Promote ${track.agent} to stage ${edits[0]!.stage} for ${edits.map(({ pattern }) => pattern).join(', ')}, ${gain}`;
    await this.proposer.offer({
      kind: 'charter',
      change: { edits },
      workspace,
      topic,
      summary,
      causes,
      details,
    });
  }

  private async hasOutcomes({ charter }: Standing, workspace: string): Promise<boolean> {
    const { outcomes: take } = charter.trust.promote;
    if (take === 0) return true;
    await this.tables.current();
    return (
      (await this.models.prisma.judged.count({ where: { workspace, ...KINDS.succeeded }, take })) >= take
    );
  }

  private whole(standing: Standing, workspace: string): Promise<TrackRecord> {
    return this.read(standing, workspace, Object.keys(KINDS) as Judgment['kind'][]);
  }

  private async read(
    { charter: written, demotions }: Standing,
    workspace: string,
    kinds: Judgment['kind'][],
    at?: { gte: number; lte: number },
  ): Promise<TrackRecord> {
    await this.tables.current();
    const charter = underDemotions(written, demotions);
    const subjects: (Row<'Judged'> & { judgment: Judgment })[] = [];
    for (const kind of kinds) {
      const where = { workspace, ...KINDS[kind], at };
      for (const row of await this.models.prisma.judged.findMany({
        where,
        orderBy: { at: 'desc' },
        take: LATEST,
      }))
        subjects.push({ ...row, judgment: { id: row.outcome ?? row.about, kind, at: row.at } });
    }
    const record = new TrackRecord(charter, workspace, demotions, Date.now());
    await this.history.visit({ workspace, charter, breathe: this.tables.pace() }, subjects, {
      deed: ({ judgment }, deed) => record.add(judgment, deed),
      erased: () => undefined,
    });
    return record;
  }
}
