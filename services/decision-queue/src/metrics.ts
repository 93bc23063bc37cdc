import { Bus } from '@charter/bus';
import type { Metric } from '@charter/charter';
import { derivedFrom, verbs, type Event } from '@charter/contracts';
import { Journal, Snapshots, Streams } from '@charter/event-log';
import { ReadModels } from '@charter/read-models';
import { Injectable, type OnModuleInit } from '@nestjs/common';
import { Keeper } from './keeper.ts';
import { measure, type Heard } from './rules/hearing.ts';
import { byQueue } from './rules/lane.ts';
import { iso } from './rules/paging.ts';

interface Gauge {
  value: number;
  /** The signals that it has taken, by id. */
  counted: Map<string, unknown>;
}

function evolveGauge({ counted }: Gauge, event: Event): Gauge {
  const { signal, value } = (event as Event<'metric.updated'>).facts;
  return { value, counted: counted.set(signal, true) };
}

function streamOf(workspace: string, name: string): string {
  return `metric-${derivedFrom(24, workspace, name)}`;
}

/** The numbers that signals update. Each starts at 0, and takes a signal once. */
@Injectable()
export class Metrics implements OnModuleInit {
  private readonly streams: Streams<Gauge>;

  constructor(
    private readonly bus: Bus,
    private readonly models: ReadModels,
    private readonly keeper: Keeper,
    journal: Journal,
    snapshots: Snapshots,
  ) {
    const initial = (): Gauge => ({ value: 0, counted: new Map() });
    const decider = { version: 1, initial, evolve: evolveGauge, closed: ({ counted }: Gauge) => counted };
    this.streams = new Streams(decider, journal, snapshots);
  }

  onModuleInit(): void {
    this.bus.handle(verbs.metrics, async ({ caller: { workspace } }) => {
      await this.keeper.settled();
      const rows = await this.models.prisma.metric.findMany({ where: { workspace }, orderBy: { id: 'asc' } });
      return { items: rows.map(({ name, value, signal, at }) => ({ name, value, signal, at: iso(at) })) };
    });
  }

  update(workspace: string, name: string, metric: Metric, heard: Heard): Promise<void> {
    const { id: signal } = heard.signal;
    return this.streams.run(streamOf(workspace, name), async (turn) => {
      const value = (await turn.closed(signal)) ? undefined : measure(metric, heard, turn.state.value);
      if (value === undefined) return;
      turn.record([
        { type: 'metric.updated', by: byQueue(workspace), causes: [signal], facts: { name, signal, value } },
      ]);
    });
  }

  async values(workspace: string, names: readonly string[]): Promise<Record<string, number>> {
    const read = (name: string): Promise<[string, number]> =>
      this.streams.read(streamOf(workspace, name), ({ state }) => [name, state.value]);
    return Object.fromEntries(await Promise.all(names.map(read)));
  }
}
