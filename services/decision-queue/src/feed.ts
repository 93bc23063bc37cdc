import { Bus, NatsAccess } from '@charter/bus';
import type { Charter } from '@charter/charter';
import { CONTROL_STREAM, EVENT_VERSIONS, policy, type Event, type EventType } from '@charter/contracts';
import { Journal } from '@charter/event-log';
import { Lifecycle } from '@charter/hosting';
import { Reaction, ReadModels } from '@charter/read-models';
import { Injectable, Optional, type OnApplicationBootstrap } from '@nestjs/common';
import type { FeedStream } from './feed-stream.ts';
import { Keeper } from './keeper.ts';

const EVERY_TYPE = Object.keys(EVENT_VERSIONS) as EventType[];

/** Publishes the facts of the workspaces under `feed` to JetStream. While there are none, it reads no facts. */
@Injectable()
export class Feed implements OnApplicationBootstrap {
  private readonly feeds = new Map<string, Reaction>();
  private stream: Promise<FeedStream> | undefined;
  /** The control revision of the charter that `feeds` follows. */
  private revision = -1;

  constructor(
    private readonly bus: Bus,
    private readonly journal: Journal,
    private readonly models: ReadModels,
    private readonly keeper: Keeper,
    private readonly lifecycle: Lifecycle,
    @Optional() private readonly nats?: NatsAccess,
  ) {}

  onApplicationBootstrap(): void {
    if (!this.nats) return;
    const react = (): Promise<void> => this.refresh();
    const watcher = new Reaction(
      { name: 'feeds', types: ['charter.applied'], react },
      this.journal,
      this.models,
    );
    watcher.start();
    // After a restart there may be no new charter to react to, and policy may not be up yet.
    this.keeper.everyTick(async () => (this.revision < 0 ? this.refresh() : undefined));
    this.lifecycle.onDrain(async () => {
      this.revision = Infinity;
      await Promise.all([watcher, ...this.feeds.values()].map((reaction) => reaction.stop()));
    });
  }

  private async refresh(): Promise<void> {
    const { charter: revision } = await this.bus.call(policy.head, {});
    if (revision <= this.revision) return;
    const { event } = await this.journal.entry<'charter.applied'>(CONTROL_STREAM, revision);
    if (revision <= this.revision) return;
    this.revision = revision;
    const wanted = new Set((event.facts.charter as Charter).feed);
    for (const [workspace, feed] of this.feeds) {
      if (wanted.has(workspace)) continue;
      this.feeds.delete(workspace);
      // The feed itself may be the caller, and stopping waits for its call.
      void feed.stop();
    }
    for (const workspace of wanted.difference(this.feeds)) {
      const react = (each: Event): Promise<void> => this.pass(workspace, each);
      const feed = new Reaction(
        { name: `feed ${workspace}`, types: EVERY_TYPE, react },
        this.journal,
        this.models,
      );
      this.feeds.set(workspace, feed);
      feed.start();
    }
  }

  private async pass(workspace: string, event: Event): Promise<void> {
    // Looking here, in the log's order, is what keeps back every event after an opt-out.
    if (event.type === 'charter.applied' && event.revision > this.revision) await this.refresh();
    if (event.workspace !== workspace) return;
    this.stream ??= import('./feed-stream.ts').then(({ FeedStream }) => new FeedStream(this.nats!));
    await (await this.stream).publish(event);
  }
}
