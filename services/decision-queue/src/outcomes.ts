import { Bus } from '@charter/bus';
import {
  attribute,
  kindOf,
  manages,
  newId,
  Problem,
  verbs,
  type Caller,
  type Event,
  type Facts,
  type OutputOf,
  type RequestOf,
} from '@charter/contracts';
import { Journal, Snapshots, Streams } from '@charter/event-log';
import { ReadModels } from '@charter/read-models';
import { Injectable, type OnModuleInit } from '@nestjs/common';
import { Beliefs } from './beliefs.ts';
import { Keeper } from './keeper.ts';
import { isAuthor } from './reasoning.ts';
import { Records } from './records.ts';
import { contentKeyOf } from './rules/remarks.ts';

const PREFIX = 'outcome-';

type Recorded = Event<'outcome.recorded'>;

/** What an outcome is about, and whether the caller had a hand in it. */
interface Matter extends Pick<Facts['outcome.recorded'], 'session' | 'agent' | 'work' | 'revision'> {
  own: boolean;
}

/** Records how things turned out. */
@Injectable()
export class Outcomes implements OnModuleInit {
  private readonly streams: Streams<Recorded | undefined>;

  constructor(
    private readonly bus: Bus,
    private readonly models: ReadModels,
    private readonly records: Records,
    private readonly keeper: Keeper,
    private readonly beliefs: Beliefs,
    journal: Journal,
    snapshots: Snapshots,
  ) {
    this.streams = new Streams<Recorded | undefined>(
      {
        version: 1,
        initial: () => undefined,
        evolve: (_, event) => event as Recorded,
        contentKey: (stream) => contentKeyOf(stream.slice(PREFIX.length)),
      },
      journal,
      snapshots,
    );
  }

  onModuleInit(): void {
    this.bus.handle(verbs.outcome, (request) => this.record(request));
  }

  private async record({
    caller,
    input,
  }: RequestOf<typeof verbs.outcome>): Promise<OutputOf<typeof verbs.outcome>> {
    const { about, ok, note } = input;
    await this.keeper.settled();
    const { own, ...matter } = await this.matterOf(caller, about);
    if (!own && !manages(caller))
      throw new Problem(
        'forbidden',
        `Only a manager, or whoever did it or had it done, may say how ${about} turned out.`,
      );
    const by = attribute(caller);
    const facts = { id: newId('out'), about, ok, byPerson: caller.kind === 'member', ...matter };
    const id = await this.streams.run(PREFIX + about, (turn) => {
      const last = turn.state;
      if (last?.actor === by.actor && last.facts.ok === ok && note === undefined) return last.facts.id;
      if (last?.facts.byPerson && !facts.byPerson)
        throw new Problem(
          'conflict',
          `A person has said how ${about} turned out, and only a person can correct that.`,
        );
      if (caller.kind === 'session' && last?.facts.ok === false && last.actor !== by.actor)
        throw new Problem(
          'conflict',
          `${last.actor} has reported that ${about} failed, and another session cannot replace that.`,
        );
      const content = note === undefined ? undefined : { note };
      turn.record([{ type: 'outcome.recorded', by, causes: [about], facts, content }]);
      return facts.id;
    });
    return { id, about, ok };
  }

  private async matterOf(caller: Caller, id: string): Promise<Matter> {
    const { models, records } = this;
    switch (kindOf(id)) {
      case 'dec':
        return { own: isAuthor(caller, await this.beliefs.find(caller, id, ['decision'])) };
      case 'ses':
        return this.doneBy(caller, (await records.visible(caller, id, await models.get('Session', id))).id);
      case 'act': {
        const { state, session, revision } = await records.visible(
          caller,
          id,
          await models.get('Action', id),
        );
        if (state !== 'pending' && state !== 'running')
          return { ...(await this.doneBy(caller, session)), revision };
        throw new Problem('conflict', `${id} is still ${state}. \`charter wait ${id}\` waits for it to end.`);
      }
      case 'wrk': {
        const { session, state } = await records.visible(caller, id, await models.get('Work', id));
        if (state === 'superseded' || state === 'cancelled')
          throw new Problem('conflict', `${id} was ${state}, so it has no outcome.`);
        return session ? this.doneBy(caller, session) : { own: false, work: id };
      }
      default:
        throw new Problem('not-found', `${id} is not an action, a session, a work item or a decision.`);
    }
  }

  /** A session that can see it is the one that did it, or an ancestor. */
  private async doneBy(caller: Caller, session: string): Promise<Matter> {
    const row = await this.models.get('Session', session);
    const own = caller.kind === 'session' || row?.owner === attribute(caller).principal;
    return { own, session, agent: row?.agent, work: row?.work ?? undefined };
  }
}
