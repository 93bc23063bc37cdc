import { Bus } from '@charter/bus';
import {
  LIMITS,
  Problem,
  verbs,
  type MemberCaller,
  type OutputOf,
  type WorkloadCaller,
} from '@charter/contracts';
import { Injectable, type OnModuleInit } from '@nestjs/common';

export type Gauge = OutputOf<typeof verbs.progress>;

/** The replays of history that people are waiting for in this replica. Their `watch` routes both requests here. */
@Injectable()
export class Progress implements OnModuleInit {
  private readonly running = new Set<{ key: string; gauge: Gauge }>();

  constructor(private readonly bus: Bus) {}

  onModuleInit(): void {
    this.bus.handle(verbs.progress, ({ caller, input: { watch } }) => {
      const found = this.running.values().find(({ key }) => key === `${caller.name} ${watch}`);
      if (!found) throw new Problem('not-found', `Nothing named ${watch} is running for you.`);
      return { ...found.gauge };
    });
  }

  async watch<Result>(
    caller: MemberCaller | WorkloadCaller,
    watch: string | undefined,
    work: (gauge: Gauge) => Promise<Result>,
  ): Promise<Result> {
    if (this.running.size >= LIMITS.replaysAtOnce)
      throw new Problem(
        'too-many',
        `${this.running.size} replays of history are already running. Wait for one to end.`,
      );
    const entry = { key: `${caller.name} ${watch ?? ''}`, gauge: { done: 0, actions: 0 } };
    this.running.add(entry);
    try {
      return await work(entry.gauge);
    } finally {
      this.running.delete(entry);
    }
  }
}
