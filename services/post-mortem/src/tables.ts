import { Bus } from '@charter/bus';
import { rebuildIn } from '@charter/contracts';
import { Journal } from '@charter/event-log';
import { Lifecycle } from '@charter/hosting';
import { Projection, ReadModels } from '@charter/read-models';
import { Injectable, type OnApplicationBootstrap, type OnModuleInit } from '@nestjs/common';
import { pace } from './pace.ts';
import { project, PROJECTED } from './rules/rows.ts';
import type { Breathe } from './rules/runs.ts';

/** This service's read models. An action that simply runs adds nothing to them. */
@Injectable()
export class Tables implements OnModuleInit, OnApplicationBootstrap {
  private readonly projection: Projection;
  private readonly draining = new AbortController();
  readonly stopping = this.draining.signal;

  constructor(
    private readonly bus: Bus,
    journal: Journal,
    models: ReadModels,
    lifecycle: Lifecycle,
  ) {
    this.projection = new Projection(
      {
        name: 'post-mortem',
        version: 1,
        tables: ['Judged', 'Tended', 'Debate'],
        types: PROJECTED,
        apply: project,
      },
      journal,
      models,
    );
    lifecycle.onDrain(() => this.draining.abort());
    lifecycle.onStop(() => this.projection.stop());
  }

  onModuleInit(): void {
    this.bus.handle(rebuildIn('post-mortem'), () => this.projection.rebuild());
  }

  onApplicationBootstrap(): void {
    this.projection.start();
  }

  current(): Promise<void> {
    return this.projection.sync();
  }

  pace(): Breathe {
    return pace(this.stopping);
  }
}
