import { KNOWN_INTEGRATIONS } from '@charter/connectors';
import { IntentIndex } from '@charter/search';
import type { Words } from '../rules/lessons.ts';
import type { Listed } from './catalogue.ts';

export interface Indexed extends Listed {
  connected: boolean;
  /** What it is searched and embedded by. */
  text: string;
}

const BATCH = 50;

/** One workspace's actions, connected or not, with what its sessions have taught about them. */
export class ActionIndex {
  readonly entries: Indexed[];
  readonly index = new IntentIndex();
  private readonly slots = new Map<string, number>();
  /** The revisions of the lessons that each action is indexed with. */
  private readonly taught = new Map<string, number[]>();
  private readonly words: Map<number, Words | undefined>;

  /** `taken` is the names and kinds of the workspace's integrations. What is unchanged since `previous` keeps its vector. */
  constructor(
    private readonly listed: readonly Listed[],
    private readonly taken: string[],
    previous?: ActionIndex,
  ) {
    this.words = previous?.words ?? new Map();
    const absent = KNOWN_INTEGRATIONS.filter(({ name }) => !taken.includes(name)).flatMap(
      ({ name, actions }) =>
        actions.map((definition) => ({ action: `${name}:${definition.name}`, definition })),
    );
    this.entries = [...listed, ...absent].map(({ action, definition }, slot) => {
      const kept = previous?.entries[previous.slots.get(action) ?? -1];
      const text = `${action.replace(/[:_-]+/g, ' ')}: ${definition.description}`;
      this.slots.set(action, slot);
      this.index.set(slot, text, []);
      const entry = { action, definition, text, connected: slot < listed.length };
      return kept?.definition === definition ? kept : entry;
    });
  }

  describes(listed: readonly Listed[], taken: string[]): boolean {
    return (
      taken.join() === this.taken.join() &&
      listed.length === this.listed.length &&
      listed.every(({ definition }, at) => definition === this.listed[at]?.definition)
    );
  }

  holdsWordsUnder(key: string): boolean {
    return this.words.values().some((words) => words?.key === key);
  }

  async learn(
    lessons: Map<string, number[]>,
    read: (revision: number) => Promise<Words | undefined>,
  ): Promise<void> {
    const isNew = ([action, revisions]: [string, number[]]): boolean =>
      this.slots.has(action) && (this.taught.get(action)?.at(-1) ?? -1) < revisions.at(-1)!;
    const changed = [...lessons].filter(isNew);
    if (changed.length === 0) return;
    const unread = changed
      .flatMap(([, revisions]) => revisions)
      .filter((revision) => !this.words.has(revision));
    while (unread.length > 0) {
      const batch = unread.splice(0, BATCH);
      const texts = await Promise.all(batch.map(read));
      batch.forEach((revision, at) => this.words.set(revision, texts[at]));
    }
    for (const [action, revisions] of changed.filter(isNew)) {
      const slot = this.slots.get(action)!;
      const examples = new Set(revisions.flatMap((revision) => this.words.get(revision)?.text ?? []));
      this.index.set(slot, this.entries[slot]!.text, [...examples]);
      for (const old of this.taught.get(action) ?? []) if (!revisions.includes(old)) this.words.delete(old);
      this.taught.set(action, revisions);
    }
  }
}
