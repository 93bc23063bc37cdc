import { Bus } from '@charter/bus';
import {
  attribute,
  momentOf,
  newId,
  newIdUnder,
  Problem,
  verbs,
  type Attribution,
  type Caller,
  type MemoryView,
  type OutputOf,
  type RequestOf,
} from '@charter/contracts';
import { Journal } from '@charter/event-log';
import { Injectable, type OnModuleInit } from '@nestjs/common';
import { Access, noSuchMemory } from './access.ts';
import { confidenceOf, identityOf, type Memory } from './rules/memory.ts';
import { prefixOf, scopeOf, streamOf } from './rules/scopes.ts';
import { Shelves } from './shelves.ts';

/** Also allows for a date that has begun in the caller's time zone and not yet in UTC. */
const DAY = 86_400_000;
const USUAL_CONFIDENCE = 0.8;

/** The verbs that change memories. */
@Injectable()
export class Writing implements OnModuleInit {
  constructor(
    private readonly bus: Bus,
    private readonly journal: Journal,
    private readonly access: Access,
    private readonly shelves: Shelves,
  ) {}

  onModuleInit(): void {
    this.bus.handle(verbs.remember, (request) => this.remember(request));
    this.bus.handle(verbs.correct, (request) => this.correct(request));
    this.bus.handle(verbs.forget, ({ caller, input }) => this.forget(caller, input.id));
    this.bus.handle(verbs.tried, async ({ caller, input: { id, worked } }) => {
      const { type } = await this.writable(caller, id);
      if (type !== 'procedure')
        throw new Problem('invalid', `Only a procedure can be tried, and ${id} is not one.`);
      await this.recordTrial(
        attribute(caller),
        id,
        worked,
        caller.kind === 'session' ? caller.session : newId('try'),
      );
      return this.shown(id);
    });
  }

  recordTrial(who: Attribution, id: string, ok: boolean, by: string, causes?: string[]): Promise<void> {
    return this.shelves.change(streamOf(id), (shelf, turn) => {
      const memory = shelf.get(id);
      if (memory?.type === 'procedure' && memory.trials?.get(by) !== ok)
        turn.record([{ type: 'memory.tried', by: who, facts: { id, ok, by }, causes }]);
    });
  }

  private async remember({
    caller,
    input,
  }: RequestOf<typeof verbs.remember>): Promise<OutputOf<typeof verbs.remember>> {
    const { type, content: text, key, confidence = type === 'episode' ? 1 : USUAL_CONFIDENCE } = input;
    const scope = scopeOf(input.scope);
    const now = Date.now();
    const at = input.at === undefined ? now : momentOf(input.at, now);
    if (at > now + DAY || Number.isNaN(new Date(at).getTime()))
      throw new Problem('invalid', '`at` says when it was true or happened, so give a date that has passed.');
    await this.access.requireWriter(caller, scope);

    const by = attribute(caller);
    const session = caller.kind === 'session' ? caller.session : undefined;
    const id = newIdUnder(prefixOf(caller.workspace, scope), 'mem');
    const identity = identityOf({ type, key, text });
    // The same words on another day tell of another episode.
    const occasion = type === 'episode' ? `${identity} ${Math.floor(at / DAY)}` : identity;
    // Keys that are made before the turn share a commit. A repeat needs none.
    if (!this.shelves.peek(streamOf(id))?.identical(identity)) await this.journal.keys.ensure(id);
    return this.shelves.change(streamOf(id), async (shelf, turn, pending) => {
      const held = shelf.identical(identity);
      const same =
        held && !pending.changed.has(held.id) && (type !== 'episode' || Math.abs(held.at - at) < DAY);
      const known = same ? held.id : pending.stored.get(occasion);
      if (known) {
        turn.record([{ type: 'memory.reinforced', by, facts: { id: known, at, confidence } }]);
        return { id: known, reinforced: true as const };
      }
      const facts = { id, type, scope, at, confidence, session };
      const sealing = { id, bytes: await this.journal.keys.ensure(id) };
      turn.record([{ type: 'memory.stored', by, facts, content: { text, key } }], sealing);
      pending.stored.set(occasion, id);
      return { id };
    });
  }

  private async correct({ caller, input }: RequestOf<typeof verbs.correct>): Promise<MemoryView> {
    const { id } = input;
    if ((input.content ?? input.confidence ?? input.key) === undefined)
      throw new Problem('invalid', 'Give the content, confidence or key that it should have.');
    if ((await this.writable(caller, id)).type === 'episode')
      throw new Problem('conflict', 'An episode cannot be changed. Forget it, or remember a fact beside it.');
    const sealing = { id, bytes: await this.journal.keys.ensure(id) };
    await this.shelves.change(streamOf(id), (shelf, turn, pending) => {
      const memory = shelf.get(id);
      if (!memory) throw noSuchMemory(id);
      if (pending.changed.has(id))
        throw new Problem('conflict', `Someone else has just changed ${id}. Look again.`);
      const { content: text = memory.text, key = memory.key, confidence = confidenceOf(memory) } = input;
      const by = attribute(caller);
      turn.record(
        [{ type: 'memory.corrected', by, facts: { id, confidence }, content: { text, key } }],
        sealing,
      );
      pending.changed.add(id);
    });
    return this.shown(id);
  }

  /** The event comes first, so that the key is still destroyed after a crash between the two. */
  async erase(by: Attribution, id: string, causes?: string[]): Promise<void> {
    await this.shelves.change(streamOf(id), (shelf, turn, pending) => {
      if (!shelf.get(id)) return;
      turn.record([{ type: 'memory.forgotten', by, facts: { id }, causes }]);
      pending.changed.add(id);
    });
    await this.journal.keys.destroy(id);
    await this.shelves.current(streamOf(id));
  }

  private async forget(caller: Caller, id: string): Promise<OutputOf<typeof verbs.forget>> {
    await this.writable(caller, id);
    await this.erase(attribute(caller), id);
    return { forgotten: id };
  }

  private async writable(caller: Caller, id: string): Promise<Memory> {
    const { memory } = await this.access.find(caller, id);
    await this.access.requireWriter(caller, memory.scope);
    return memory;
  }

  private async shown(id: string): Promise<MemoryView> {
    const shelf = await this.shelves.current(streamOf(id));
    const memory = shelf.get(id);
    if (!memory) throw noSuchMemory(id);
    return shelf.view(memory);
  }
}
