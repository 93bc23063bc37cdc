import type { Event } from '@charter/contracts';
import { Journal } from '@charter/event-log';
import { Lifecycle } from '@charter/hosting';
import { Projection, ReadModels, type Changes } from '@charter/read-models';
import { Injectable, type OnApplicationBootstrap } from '@nestjs/common';

const TYPES = [
  'session.started',
  'memory.stored',
  'memory.reinforced',
  'memory.corrected',
  'memory.tried',
  'memory.forgotten',
] as const;
type Followed = (typeof TYPES)[number];

export interface Listing {
  /** Its stream. */
  id: string;
  scope: string;
  agent: string | null;
  revision: number;
}

function project(event: Event<Followed>, changes: Changes): void {
  const { stream, workspace, revision } = event;
  if (event.type === 'session.started') changes.put('SessionStart', { id: event.facts.session, revision });
  else if (event.type === 'memory.stored') {
    const { scope, agent } = event.facts;
    changes.put('MemoryScope', { id: stream, workspace, scope, agent, revision });
  } else changes.patch('MemoryScope', stream, { revision });
}

/** Which scopes each workspace has, and how far their streams go. */
@Injectable()
export class Directory implements OnApplicationBootstrap {
  readonly projection: Projection<Followed>;
  private readonly listings = new Map<string, Promise<Listing[]>>();

  constructor(
    private readonly models: ReadModels,
    journal: Journal,
    lifecycle: Lifecycle,
  ) {
    this.projection = new Projection(
      { name: 'memory', version: 1, tables: ['MemoryScope', 'SessionStart'], types: TYPES, apply: project },
      journal,
      models,
    );
    lifecycle.readyWhen('memory', () => this.projection.caughtUp());
    lifecycle.onStop(() => this.projection.stop());
  }

  onApplicationBootstrap(): void {
    this.projection.start();
  }

  /** Includes every write acknowledged before the call. */
  async of(workspace: string): Promise<Listing[]> {
    await this.projection.sync();
    let listings = this.listings.get(workspace);
    if (!listings) {
      const failed = new AbortController();
      void this.projection.advanced(failed.signal).then(() => this.listings.delete(workspace));
      listings = this.models.prisma.memoryScope.findMany({ where: { workspace }, orderBy: { id: 'asc' } });
      listings.catch(() => failed.abort());
      this.listings.set(workspace, listings);
    }
    return listings;
  }

  /** Of a root session and its descendants, whose ids begin with its own. */
  async startsUnder(root: string): Promise<{ id: string; revision: number }[]> {
    await this.projection.sync();
    return this.models.prisma.sessionStart.findMany({ where: { id: { gte: root, lt: `${root}~` } } });
  }

  /** The revision of a session's first event. */
  async startOf(session: string): Promise<number> {
    const known = (): Promise<{ revision: number } | undefined> => this.models.get('SessionStart', session);
    const row = (await known()) ?? (await this.projection.sync().then(known));
    if (!row) throw new Error(`The start of ${session} has not been projected`);
    return row.revision;
  }
}
