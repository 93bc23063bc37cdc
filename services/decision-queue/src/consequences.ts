import { Bus } from '@charter/bus';
import { hears, own, type Trigger } from '@charter/charter';
import { assumptionId, kindOf, rootOf, working, type Event } from '@charter/contracts';
import { Journal } from '@charter/event-log';
import { Lifecycle } from '@charter/hosting';
import { ReadModels, RecordedReaction } from '@charter/read-models';
import { Injectable, type OnApplicationBootstrap } from '@nestjs/common';
import { Beliefs } from './beliefs.ts';
import { CharterVersions } from './charter-versions.ts';
import { Keeper } from './keeper.ts';
import { Lanes } from './lanes.ts';
import { Metrics } from './metrics.ts';
import { Records } from './records.ts';
import { heardOf, survives, workFrom, type Heard } from './rules/hearing.ts';
import { byQueue, decideClose, decideReady, decideRelease, workIdOf } from './rules/lane.ts';

/** How long after an action its mark still shows a signal to be its echo. Anyone can copy an older one. */
const MARK_LASTS = 10 * 60_000;

const TYPES = [
  'signal.received',
  'reasoning.recorded',
  'review.held',
  'outcome.recorded',
  'attention.settled',
  'work.taken',
  'work.closed',
  'session.ended',
  'session.timed-out',
  'pause.lifted',
] as const;

type Signal = Event<'signal.received'>;

/** Follows the log in order, and does what each event calls for. Every step is harmless to repeat. */
@Injectable()
export class Consequences implements OnApplicationBootstrap {
  private readonly reaction: RecordedReaction<(typeof TYPES)[number]>;

  constructor(
    private readonly bus: Bus,
    private readonly journal: Journal,
    private readonly models: ReadModels,
    private readonly records: Records,
    private readonly charters: CharterVersions,
    private readonly lanes: Lanes,
    private readonly beliefs: Beliefs,
    private readonly metrics: Metrics,
    keeper: Keeper,
    lifecycle: Lifecycle,
  ) {
    this.reaction = new RecordedReaction(
      { name: 'consequences', service: 'decision-queue', types: TYPES, react: (event) => this.react(event) },
      journal,
      models,
    );
    keeper.awaitAlso(this.reaction);
    lifecycle.onDrain(() => this.reaction.stop());
  }

  onApplicationBootstrap(): void {
    this.reaction.start();
  }

  private async react(event: Event<(typeof TYPES)[number]>): Promise<void> {
    const { workspace, principal, actor } = event;
    const by = { workspace, principal, actor };
    switch (event.type) {
      case 'signal.received':
        return this.hear(event);
      case 'reasoning.recorded':
        if (event.facts.tests) this.beliefs.forgetWatches(workspace);
        for (const id of event.facts.contradicts ?? [])
          await this.beliefs.test(workspace, id, event.facts.id, false);
        return;
      case 'review.held': {
        const { id, result, episode } = event.facts;
        if (result !== 'reconsider' || episode === undefined) return;
        this.beliefs.forgetWatches(workspace);
        return void (await this.bus.call(working.breakAssumption, { workspace, id, episode }));
      }
      case 'outcome.recorded': {
        const { id, about, ok } = event.facts;
        if (kindOf(about) !== 'wrk') return;
        return this.lanes.change(about, ({ items }) =>
          decideClose(items.get(about), ok ? 'done' : 'failed', by, id),
        );
      }
      case 'attention.settled': {
        const { about, approved } = event.facts;
        if (approved || kindOf(about) !== 'wrk') return;
        return this.lanes.change(about, ({ items }) => decideClose(items.get(about), 'cancelled', by));
      }
      case 'work.closed': {
        const { state, session } = event.facts;
        if (!session || state === 'done' || state === 'failed') return;
        return void (await this.bus.call(working.stop, { session, why: `its work was ${state}` }));
      }
      case 'pause.lifted':
        for (const name of Object.keys((await this.charters.of(workspace)).triggers ?? {}))
          await this.lanes.change(workIdOf(workspace, name, ''), (lane) => decideReady(lane));
        return;
      default:
        return this.releaseIfStopped(event.facts.session);
    }
  }

  /** A session can stop just before its claim is recorded, so this looks at both moments. */
  private async releaseIfStopped(id: string): Promise<void> {
    if (id !== `ses_${rootOf(id)}`) return;
    await this.records.projection.sync();
    const { work, state } = (await this.models.get('Session', id)) ?? {};
    if (work && state !== 'live') await this.lanes.change(work, (lane) => decideRelease(lane, work, id));
  }

  /** Beliefs are tested first, so that work never starts under authority that its own signal takes away. */
  private async hear(event: Signal): Promise<void> {
    const { workspace, facts, at } = event;
    const charter = await this.charters.of(workspace, facts.applied);
    const hearing = <Entry extends { on: string[] }>(table: Record<string, Entry> = {}): [string, Entry][] =>
      Object.entries(table).filter(([, { on }]) => hears(on, facts.type));
    const [triggers, metrics] = [hearing(charter.triggers), hearing(charter.metrics)];
    const watches = [
      ...Object.entries(charter.assumptions ?? {}).map(([name, { tests }]) => ({
        id: assumptionId(workspace, name),
        tests,
      })),
      ...(await this.beliefs.watching(workspace)).filter(({ since }) => since <= at),
    ].filter(({ tests }) => tests.some(({ on }) => hears(on, facts.type)));
    if (triggers.length + metrics.length + watches.length === 0) return;

    const { content } = await this.journal.entry<'signal.received'>(event.stream, 0);
    if (!content) return;
    const heard = heardOf(event, content);
    for (const [name, metric] of metrics) await this.metrics.update(workspace, name, metric, heard);
    const values =
      watches.length > 0 ? await this.metrics.values(workspace, Object.keys(charter.metrics ?? {})) : {};
    for (const { id, tests } of watches) {
      const holds = survives(tests, heard, values);
      if (holds !== undefined) await this.beliefs.test(workspace, id, facts.id, holds);
    }
    if (triggers.length === 0 || (await this.isEcho(event))) return;
    const scheduled = own(charter.sources ?? {}, facts.source)?.kind === 'schedule';
    await Promise.all(triggers.map(([name, trigger]) => this.fire(event, heard, name, trigger, scheduled)));
  }

  private async isEcho({ workspace, at, facts: { echo } }: Signal): Promise<boolean> {
    if (echo === undefined || echo === 'self') return echo === 'self';
    await this.records.projection.sync();
    const action = await this.models.get('Action', echo);
    return action?.workspace === workspace && at < (action.deadline ?? 0) + MARK_LASTS;
  }

  private async fire(
    event: Signal,
    heard: Heard,
    name: string,
    trigger: Trigger,
    scheduled: boolean,
  ): Promise<void> {
    const made = workFrom(trigger, heard);
    if (!made) return;
    const { workspace, at } = event;
    const { id: signal, charter, occurredAt } = event.facts;
    const common = { by: byQueue(workspace), causes: [signal] };
    const origin = { id: workIdOf(workspace, name, signal), trigger: name, signal };
    if ('failure' in made)
      return this.lanes.fail({
        type: 'trigger.failed',
        ...common,
        facts: { ...origin, reason: made.failure },
      });
    const { agent, authority, priority, priority_shift: shift, concurrency, supersede } = trigger;
    const facts = {
      ...origin,
      charter,
      subject: made.subject,
      // A sender whose clock runs ahead must not outrank all that follows.
      asOf: occurredAt === undefined ? undefined : Math.min(occurredAt, at),
      agent,
      authority,
      priority,
      shift,
      concurrency,
    };
    const loopLimit = scheduled ? undefined : trigger.loop_limit;
    return this.lanes.open({ ...common, facts, supersede, loopLimit, at }, made.task);
  }
}
