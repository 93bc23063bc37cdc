import { Bus } from '@charter/bus';
import { secretsOf } from '@charter/connectors/definitions';
import { integrationOf, policy, verbs, type Caller, type OutputOf, type RequestOf } from '@charter/contracts';
import { Embedder, Models } from '@charter/models';
import { blend, Leaders } from '@charter/search';
import { Secrets } from '@charter/vault';
import { Injectable, type OnModuleInit } from '@nestjs/common';
import { Dispatcher } from '../edge/dispatcher.ts';
import { lacksPermission, lacksSecret, NOT_CONNECTED } from '../rules/availability.ts';
import { ActionIndex, type Indexed } from './action-index.ts';
import { Catalogue } from './catalogue.ts';
import { Charters } from './charters.ts';
import { Connections } from './connections.ts';
import { Teacher } from './teacher.ts';

/** Of two actions that fit about as well, the one that is connected comes first. */
const UNCONNECTED = 0.8;

/** Finds actions by intent. */
@Injectable()
export class Finder implements OnModuleInit {
  private readonly indexes = new Map<string, ActionIndex>();
  private readonly embedder: Embedder;

  constructor(
    private readonly bus: Bus,
    private readonly dispatcher: Dispatcher,
    private readonly catalogue: Catalogue,
    private readonly charters: Charters,
    private readonly connections: Connections,
    private readonly secrets: Secrets,
    private readonly teacher: Teacher,
    models: Models,
  ) {
    this.embedder = new Embedder(models);
  }

  onModuleInit(): void {
    this.dispatcher.handle(verbs.find, (request) => this.find(request));
    this.teacher.onErased((key) => {
      for (const [workspace, index] of this.indexes)
        if (index.holdsWordsUnder(key)) this.indexes.delete(workspace);
    });
  }

  /** The next find reads every lesson from the log again. */
  clear(): void {
    this.indexes.clear();
  }

  private async find({ caller, input }: RequestOf<typeof verbs.find>): Promise<OutputOf<typeof verbs.find>> {
    const { intent, limit } = input;
    const { entries, index } = await this.indexOf(caller.workspace);
    const model = this.charters.current.charter.models.embeddings;
    const meaning = await this.embedder.using(model)?.of(intent, [entries]);
    const scores = index.score(intent);
    if (meaning) blend([scores], meaning.vectors, meaning.query);
    const leaders = new Leaders<Indexed>(limit);
    entries.forEach((entry, slot) =>
      leaders.offer(entry, scores[slot]! * (entry.connected ? 1 : UNCONNECTED)),
    );

    const found = leaders.ranked.map(({ item }) => item);
    const missing = await this.missingFrom(caller, found);
    const items = found.map(({ action, definition: { type, price, description, permission } }, at) => {
      const available = !missing[at];
      return {
        action,
        type,
        available,
        missing: missing[at],
        price: price || undefined,
        description,
        permission,
      };
    });
    if (caller.kind === 'session')
      await this.teacher.stated(
        caller,
        intent,
        found.map(({ action }) => action),
      );
    return { items: this.secrets.redactor.redact(items) };
  }

  private async indexOf(workspace: string): Promise<ActionIndex> {
    const [listed, lessons] = await Promise.all([
      this.catalogue.list(workspace),
      this.teacher.lessonsIn(workspace),
    ]);
    const taken = this.connections
      .all(workspace)
      .flatMap(({ name, integration }) => [name, integration.config.kind]);
    let index = this.indexes.get(workspace);
    if (!index?.describes(listed, taken))
      this.indexes.set(workspace, (index = new ActionIndex(listed, taken, index)));
    await index.learn(lessons, (revision) => this.teacher.wordsOf(workspace, revision));
    return index;
  }

  /** Permissions belong to agents, so a member is told only what the workspace lacks. */
  private async missingFrom(caller: Caller, found: Indexed[]): Promise<(string | undefined)[]> {
    const patterns = found.map(({ definition }) => definition.pattern);
    const [reached, denied] =
      caller.kind === 'session'
        ? await Promise.all([
            this.bus.call(policy.reach, { session: caller.session, patterns }),
            this.bus.call(policy.forbidden, { session: caller.session, permissions: patterns }),
          ])
        : [];
    return Promise.all(
      found.map(async ({ action, connected }, at) => {
        if (!connected) return NOT_CONNECTED;
        if (reached && !reached[at]) return lacksPermission(patterns[at]!, !!denied?.[at]);
        const { config } = this.connections.get(caller.workspace, integrationOf(action)).integration;
        for (const secret of secretsOf(config)) {
          if ((await this.secrets.get(secret)) === undefined) return lacksSecret(secret);
        }
        return undefined;
      }),
    );
  }
}
