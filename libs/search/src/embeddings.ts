import { setTimeout as sleep } from 'node:timers/promises';
import { vectorOf, type Vector } from './meaning.ts';

const BATCH = 32;
/** Within the smallest models' context. */
const LONGEST_TEXT = 1_000;
/** The longest that a query waits for the endpoint. */
const PATIENCE_MS = 2_000;
const REST_MS = 15_000;

export interface Embeddable {
  /** Empty once it must no longer be sent anywhere. */
  readonly text: string;
}

export type Embed = (texts: string[], signal: AbortSignal | undefined) => Promise<number[][]>;

/**
 * The vectors that one model gave, held only for as long as their texts are. After a failure no query waits for
 * the endpoint until a probe in the background has had an answer.
 */
export class Embeddings {
  private readonly embed: Embed;
  private readonly onFailure: (error: unknown) => void;
  /** Null for a text that the endpoint refuses. */
  private readonly vectors = new WeakMap<Embeddable, Vector | null>();
  private backlog: Embeddable[] = [];
  private filling: Promise<void> | undefined;
  /** Resolves when queries should stop waiting for the current backlog. */
  private grace: Promise<unknown> | undefined;
  private probeAt: number | undefined;

  constructor(embed: Embed, onFailure: (error: unknown) => void) {
    this.embed = embed;
    this.onFailure = onFailure;
  }

  /** The query's vector and those known for the items, or nothing if the endpoint is down. */
  async of(
    query: string,
    lists: readonly (readonly (Embeddable | undefined)[])[],
  ): Promise<{ query: Vector; vectors: (Vector | undefined)[][] } | undefined> {
    if (this.probeAt !== undefined) return void this.probe();
    let asked: Vector;
    try {
      [asked] = (await this.ask([query], AbortSignal.timeout(PATIENCE_MS))) as [Vector];
    } catch (error) {
      return void this.fail(error);
    }
    this.backlog = lists.flatMap((items) =>
      items.filter((item): item is Embeddable => !!item?.text && !this.vectors.has(item)),
    );
    if (this.backlog.length > 0) {
      if (!this.filling) this.grace = sleep(PATIENCE_MS, undefined, { ref: false });
      this.filling ??= this.fill().finally(() => (this.filling = undefined));
      await Promise.race([this.filling, this.grace]);
    }
    const vectors = lists.map((items) => items.map((item) => (item && this.vectors.get(item)) ?? undefined));
    return { query: asked, vectors };
  }

  private async ask(texts: string[], signal?: AbortSignal): Promise<Vector[]> {
    const sent = texts.map((text) => text.slice(0, LONGEST_TEXT).toWellFormed());
    const embeddings = await this.embed(sent, signal);
    if (embeddings.length !== texts.length) throw new Error('The endpoint gave the wrong number of vectors');
    return embeddings.map(vectorOf);
  }

  /** The last items first, as those are the newest. */
  private async fill(): Promise<void> {
    try {
      while (this.backlog.length > 0) await this.fetch(this.backlog.splice(-BATCH));
    } catch (error) {
      this.fail(error);
    }
  }

  /** One text that a working endpoint refuses must not hold up the others. */
  private async fetch(batch: Embeddable[]): Promise<void> {
    const items = batch.filter((item) => item.text && !this.vectors.has(item));
    if (items.length === 0) return;
    try {
      const vectors = await this.ask(items.map(({ text }) => text));
      items.forEach((item, at) => this.vectors.set(item, vectors[at]!));
    } catch {
      await this.ask(['ready']);
      if (items.length === 1) this.vectors.set(items[0]!, null);
      else for (const item of items) await this.fetch([item]);
    }
  }

  private fail(error: unknown): void {
    if (this.probeAt === undefined) this.onFailure(error);
    this.backlog = [];
    this.probeAt = 0;
  }

  private probe(): void {
    if (performance.now() < (this.probeAt ?? Infinity)) return;
    this.probeAt = performance.now() + REST_MS;
    this.ask(['ready'], AbortSignal.timeout(PATIENCE_MS)).then(
      () => (this.probeAt = undefined),
      () => undefined,
    );
  }
}
