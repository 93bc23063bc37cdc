import { Bus } from '@charter/bus';
import {
  attribute,
  kindOf,
  Problem,
  verbs,
  type Attribution,
  type Event,
  type Facts,
  type OutputOf,
  type RequestOf,
} from '@charter/contracts';
import { decode, Journal, Snapshots, Streams } from '@charter/event-log';
import { Lifecycle } from '@charter/hosting';
import { Reaction, ReadModels } from '@charter/read-models';
import { Injectable, type OnApplicationBootstrap, type OnModuleInit } from '@nestjs/common';
import { ControlLog } from '../control-log.ts';
import { checkMayErase, holdersOf, useOfKey } from '../rules/audit.ts';
import { asOfNow } from '../rules/identity.ts';
import { Trees } from '../trees.ts';

/** A record with a content key of its own. */
export interface Erasable {
  id: string;
  key: string;
  workspace: string;
}

/** Destroys content keys. Read models only cite the log's content, so nothing else needs to be told. */
@Injectable()
export class Erasures implements OnModuleInit, OnApplicationBootstrap {
  private readonly streams: Streams<Event | null>;
  /** Finishes an erasure that a crash, or an older vault, left recorded but not done. */
  private readonly reaction: Reaction<'content.erased'>;

  constructor(
    private readonly bus: Bus,
    private readonly journal: Journal,
    private readonly control: ControlLog,
    private readonly trees: Trees,
    snapshots: Snapshots,
    models: ReadModels,
    lifecycle: Lifecycle,
  ) {
    this.streams = new Streams<Event | null>(
      { version: 1, initial: () => null, evolve: (_, event) => event },
      journal,
      snapshots,
    );
    this.reaction = new Reaction(
      { name: 'erasure', types: ['content.erased'], react: ({ facts }) => journal.keys.destroy(facts.key) },
      journal,
      models,
    );
    lifecycle.onStop(() => this.reaction.stop());
  }

  onModuleInit(): void {
    this.bus.handle(verbs.erase, (request) => this.onRequest(request));
  }

  onApplicationBootstrap(): void {
    this.reaction.start();
  }

  async find(id: string): Promise<Erasable | undefined> {
    for (const stream of holdersOf(id)) {
      const [first] = await this.journal.store.read(stream, 0, 1);
      const event = first && decode(first);
      if (event && (event.sealed?.key ?? stream) === stream)
        return { id, key: stream, workspace: event.workspace };
    }
    return undefined;
  }

  /** Why it cannot be erased yet. */
  async obstacleTo({ id }: Erasable): Promise<string | undefined> {
    return kindOf(id) === 'ses' ? this.trees.read(id, ({ state }) => useOfKey(state)) : undefined;
  }

  /** Gives the record of the erasure, which is the first one if it is repeated. */
  async erase({ id, key }: Erasable, by: Attribution, why: Facts['content.erased']['why']): Promise<Event> {
    const recorded = await this.streams.run(`erasure-${key}`, (turn) => {
      if (!turn.state) turn.record([{ type: 'content.erased', by, causes: [id], facts: { key, why } }]);
      return turn.state!;
    });
    await this.journal.keys.destroy(key);
    return recorded;
  }

  private async onRequest({
    caller,
    input: { id },
  }: RequestOf<typeof verbs.erase>): Promise<OutputOf<typeof verbs.erase>> {
    checkMayErase(asOfNow(await this.control.current(), caller), id);
    const record = await this.find(id);
    if (record?.workspace !== caller.workspace) {
      throw new Problem(
        'not-found',
        `There is no ${id} with content of its own in the workspace ${caller.workspace}.`,
      );
    }
    const obstacle = await this.obstacleTo(record);
    if (obstacle) throw new Problem('conflict', obstacle);
    const { at, principal } = await this.erase(record, attribute(caller), 'request');
    return { erased: id, at: new Date(at).toISOString(), by: principal };
  }
}
