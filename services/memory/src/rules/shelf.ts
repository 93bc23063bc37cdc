import type { Event, MemoryView } from '@charter/contracts';
import type { Entry } from '@charter/event-log';
import { termsOf, TextIndex } from '@charter/search';
import { identityOf, reinforced, viewOf, type Memory } from './memory.ts';
import { Topics } from './topics.ts';

/** Entries that one writer makes this close together tell one story. */
const SITTING = 30 * 60_000;
const SPEAKER = /^(\p{Lu}[\p{L}\p{M} .'-]{0,30}): /u;

type Wording = Pick<Memory, 'text' | 'key'>;

/** How an episode or a line of dialogue stands to the entries around it. */
export interface Passage {
  /** The slot that its story begins at. */
  story: number;
  speaker: string | undefined;
  asks: boolean;
}

/** One scope's stream, folded with its content. Nothing here is ever written to disk. */
export class Shelf {
  revision = -1;
  /** By slot. What is forgotten leaves a gap. */
  readonly memories: (Memory | undefined)[] = [];
  readonly passages: (Passage | undefined)[] = [];
  readonly index = new TextIndex();
  readonly topics = new Topics();
  private readonly slots = new Map<string, number>();
  private readonly identities = new Map<string, Memory>();

  /** Forgotten or not. */
  hasHeld(id: string): boolean {
    return this.slots.has(id);
  }

  get(id: string): Memory | undefined {
    return this.memories[this.slots.get(id) ?? -1];
  }

  identical(identity: string): Memory | undefined {
    return this.identities.get(identity);
  }

  view(memory: Memory): MemoryView {
    return viewOf(memory, this.topics.contradictorOf(memory));
  }

  apply({ event, content }: Entry): void {
    this.revision = event.revision;
    if (event.type === 'memory.stored') return this.store(event, content as Wording | undefined);
    const memory = 'id' in event.facts ? this.get(event.facts.id) : undefined;
    if (!memory) return;
    switch (event.type) {
      case 'memory.reinforced':
        return this.reinforce(memory, event.facts);
      case 'memory.tried':
        return void (memory.trials ??= new Map()).set(event.facts.by, event.facts.ok);
      case 'memory.corrected':
        return this.correct(memory, event, content as Wording | undefined);
      case 'memory.forgotten':
        return this.remove(memory);
    }
  }

  private store(event: Event<'memory.stored'>, wording: Wording | undefined): void {
    const { id, type, scope, at, confidence, session } = event.facts;
    const slot = this.memories.push(undefined) - 1;
    this.passages.push(undefined);
    this.slots.set(id, slot);
    if (!wording) return;
    const { text, key } = wording;
    const author = event.principal;
    this.place({
      id,
      type,
      scope,
      slot,
      storedAt: event.at,
      session,
      author,
      text,
      key,
      at,
      confidence,
      times: 1,
    });
  }

  private reinforce(memory: Memory, { at, confidence }: { at: number; confidence: number }): void {
    memory.times++;
    if (memory.type === 'episode') return;
    this.topics.remove(memory);
    memory.at = Math.max(memory.at, at);
    memory.confidence = reinforced(memory.confidence, confidence);
    this.topics.add(memory);
  }

  /** A person vouches for it as of now, so earlier trials no longer count. */
  private correct(memory: Memory, event: Event<'memory.corrected'>, wording: Wording | undefined): void {
    const at = wording?.text === memory.text ? memory.at : event.at;
    const corrected = { ...memory, ...wording, at, confidence: event.facts.confidence, trials: undefined };
    this.remove(memory);
    if (wording) this.place(corrected);
  }

  private place(memory: Memory): void {
    this.memories[memory.slot] = memory;
    this.passages[memory.slot] = this.passageOf(memory);
    this.identities.set(identityOf(memory), memory);
    this.index.add(memory.slot, termsIn(memory));
    this.topics.add(memory);
  }

  private remove(memory: Memory): void {
    const identity = identityOf(memory);
    if (this.identities.get(identity) === memory) this.identities.delete(identity);
    this.index.remove(memory.slot, termsIn(memory));
    this.topics.remove(memory);
    this.memories[memory.slot] = this.passages[memory.slot] = undefined;
    // A queue for embeddings may still hold the object.
    memory.text = '';
    // What follows a gap begins a story, as it does when the scope is read afresh.
    const next = this.passages[memory.slot + 1];
    const story = next?.story;
    for (let slot = memory.slot + 1; next && this.passages[slot]?.story === story; slot++)
      this.passages[slot]!.story = memory.slot + 1;
  }

  private passageOf({ type, text, slot, at, session, author }: Memory): Passage | undefined {
    const [, speaker] = SPEAKER.exec(text) ?? [];
    if (type !== 'episode' && !speaker) return undefined;
    const before = this.memories[slot - 1];
    const continues =
      before && before.session === session && before.author === author && Math.abs(at - before.at) < SITTING;
    return {
      story: (continues ? this.passages[slot - 1]?.story : undefined) ?? slot,
      speaker: speaker && termsOf(speaker)[0],
      asks: /[?？]\s*$/.test(text.slice(-10)),
    };
  }
}

function termsIn({ text, key }: Wording): string[] {
  return termsOf(key === undefined ? text : `${text} ${key}`);
}
