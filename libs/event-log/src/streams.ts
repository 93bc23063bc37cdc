import { setTimeout as sleep } from 'node:timers/promises';
import { LIMITS, Problem, type Draft } from '@charter/contracts';
import { currentTraceparent, span, withTraceparent } from '@charter/telemetry';
import { LRUCache } from 'lru-cache';
import type { Command, Decider, Sealing, Turn, View } from './decider.ts';
import { encode } from './envelope.ts';
import { ArchiveLost, FoldedStream, type Source } from './folded-stream.ts';
import { gather } from './gather.ts';
import type { Journal } from './journal.ts';
import type { Snapshots } from './snapshots.ts';
import type { StoredRecord } from './store.ts';

const BATCH = 256;
/** Leaves one command room for thousands of events within what a store takes in one append. */
const BATCH_RECORDS = 500;
const STREAMS_IN_MEMORY = 10_000;
const ATTEMPTS = 40;
const NO_KEY = Buffer.alloc(0);

interface Waiting<State> {
  command: Command<State, unknown>;
  writes: boolean;
  trace: string | undefined;
  resolve(reply: unknown): void;
  reject(error: unknown): void;
  /** Held back until the batch is durable. */
  outcome?: { reply: unknown } | { error: unknown };
}

/**
 * The shell around a decider. Commands for one stream are decided one after another and appended in batches at
 * the revision that they saw. If another replica got there first, the batch is decided again.
 */
export class Streams<State> {
  private readonly source: Source<State>;
  private readonly journal: Journal;
  private readonly folded = new LRUCache<string, FoldedStream<State>>({ max: STREAMS_IN_MEMORY });
  private readonly queues = new Map<string, Waiting<State>[]>();

  constructor(decider: Decider<State>, journal: Journal, snapshots: Snapshots) {
    this.source = { decider, store: journal.store, snapshots };
    this.journal = journal;
  }

  /** Settles once what the command recorded, and everything that it saw, is durable. */
  run<Reply>(stream: string, command: Command<State, Reply>): Promise<Reply> {
    return span('log append', {}, () => this.enqueue(stream, command, true));
  }

  /** Answers from a state that includes every append acknowledged before this call. */
  read<Reply>(stream: string, query: (view: View<State>) => Reply | Promise<Reply>): Promise<Reply> {
    return this.enqueue(stream, query, false);
  }

  private enqueue<Reply>(stream: string, command: Command<State, Reply>, writes: boolean): Promise<Reply> {
    return new Promise((resolve, reject) => {
      const waiting = { command, writes, trace: writes ? currentTraceparent() : undefined, resolve, reject };
      const queue = this.queues.get(stream);
      if (!queue) void withTraceparent(undefined, () => this.drain(stream, [waiting]));
      else if (queue.length < LIMITS.commandsWaitingPerStream) queue.push(waiting);
      else
        reject(
          new Problem('too-many', 'Too many requests are waiting for this session. Slow down and retry.'),
        );
    });
  }

  private async drain(stream: string, queue: Waiting<State>[]): Promise<void> {
    this.queues.set(stream, queue);
    while (queue.length > 0) {
      await gather(queue);
      const batch = queue.splice(0, BATCH);
      try {
        const folded = await this.commit(stream, batch);
        for (const { outcome, resolve, reject } of batch) {
          if (outcome && 'reply' in outcome) resolve(outcome.reply);
          else reject(outcome?.error);
        }
        if (folded.wantsSnapshot) await folded.snapshot();
      } catch (error) {
        // The state may be ahead of the log, or behind an append whose reply was lost.
        this.folded.delete(stream);
        for (const waiting of batch) waiting.reject(error);
      }
    }
    this.queues.delete(stream);
  }

  private async commit(stream: string, batch: Waiting<State>[]): Promise<FoldedStream<State>> {
    const key = batch.some(({ writes }) => writes)
      ? await this.journal.keys.ensure(this.keyOf(stream))
      : NO_KEY;
    let fresh = false;
    for (let attempt = 0; attempt < ATTEMPTS; attempt++) {
      let folded = this.folded.get(stream);
      if (!folded) {
        folded = await FoldedStream.load(this.source, stream);
        fresh = true;
      }
      try {
        const records = await this.decide(stream, folded, batch, key);
        if (records.length > 0) {
          if ((await this.source.store.append(records)) === 'appended') return this.keep(stream, folded);
        } else if (fresh || !(await folded.catchUp())) {
          return this.keep(stream, folded);
        } else {
          fresh = true;
          continue;
        }
      } catch (error) {
        if (!(error instanceof ArchiveLost)) throw error;
      }
      this.folded.delete(stream);
      if (attempt > 0) await sleep(Math.random() * attempt * 2);
    }
    throw new Problem('unavailable', 'Other replicas kept changing this record. Try again.');
  }

  private keyOf(stream: string): string {
    return this.source.decider.contentKey?.(stream) ?? stream;
  }

  private keep(stream: string, folded: FoldedStream<State>): FoldedStream<State> {
    // Guessed ids must not push real streams out of memory.
    if (folded.head.revision >= 0) this.folded.set(stream, folded);
    return folded;
  }

  private async decide(
    stream: string,
    folded: FoldedStream<State>,
    batch: Waiting<State>[],
    key: Buffer,
  ): Promise<StoredRecord[]> {
    const records: StoredRecord[] = [];
    const context = {
      stream,
      at: 0,
      trace: undefined as string | undefined,
      key: { id: this.keyOf(stream), bytes: key },
    };
    let evolving = false;
    const turn: Turn<State> = {
      get state() {
        return folded.state;
      },
      get now() {
        return context.at;
      },
      key,
      record(drafts: readonly Draft[], sealing?: Sealing): void {
        for (const draft of drafts) {
          const { event, record } = encode(
            draft,
            folded.head,
            sealing ? { ...context, key: sealing } : context,
          );
          evolving = true;
          folded.apply(event, record.hash);
          evolving = false;
          records.push(record);
        }
      },
      closed: <Value>(name: string) => folded.closed(name) as Promise<Value | undefined>,
    };
    for (const [index, waiting] of batch.entries()) {
      if (records.length >= BATCH_RECORDS) {
        this.queues.get(stream)?.unshift(...batch.splice(index));
        break;
      }
      context.at = Date.now();
      context.trace = waiting.trace;
      try {
        const reply = waiting.command(turn);
        waiting.outcome = { reply: reply instanceof Promise ? await reply : reply };
      } catch (error) {
        // A half-applied event leaves the state unfit for the rest of the batch.
        if (evolving || error instanceof ArchiveLost) throw error;
        waiting.outcome = { error };
      }
    }
    return records;
  }
}
