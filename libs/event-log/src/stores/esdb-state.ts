import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { jsonEvent, type Position as AllPosition } from '@eventstore/db-client';
import { START, type Position } from '../store.ts';
import type { EsdbConnection } from './esdb-connection.ts';
import type { LogState, Phase } from './phased-store.ts';

export interface EsdbLogState extends LogState {
  identity: string;
  /** The end of `$all` when the log was created. None of its records is before that. */
  since: Position;
}

const LEASE_MS = 1000;

export function formatPosition({ commit, prepare }: AllPosition): Position {
  return `${commit}/${prepare}`;
}

export function parsePosition(position: Position): AllPosition {
  const [commit = '', prepare = ''] = position.split('/');
  return { commit: BigInt(commit), prepare: BigInt(prepare) };
}

export async function endOfAll(db: EsdbConnection): Promise<Position> {
  const { events } = await db.readAll({ direction: 'backwards', fromPosition: 'end', maxCount: 1 });
  return events[0]?.position ? formatPosition(events[0].position) : START;
}

/**
 * The log's phase, as the last event of a stream of its own. An append cannot be made to depend on another
 * stream, so a writer acknowledges one only under a short lease on having seen the log live, and sealing
 * outlasts every lease. An append that lands later is never acknowledged.
 */
export class EsdbState {
  readonly #db: EsdbConnection;
  readonly #stream: string;
  #sealed = false;
  #leaseEnds = -Infinity;
  #renewing: Promise<unknown> | undefined;

  constructor(db: EsdbConnection, stream: string) {
    this.#db = db;
    this.#stream = stream;
  }

  async read(): Promise<{ state: EsdbLogState; revision: number }> {
    const asked = performance.now();
    const [last] = await this.#db.read(this.#stream, {
      direction: 'backwards',
      fromRevision: 'end',
      maxCount: 1,
    });
    if (!last) {
      await this.#record(0, {
        phase: 'new',
        origin: null,
        identity: randomUUID(),
        since: await endOfAll(this.#db),
      });
      return this.read();
    }
    const state = last.data as unknown as EsdbLogState;
    if (state.phase === 'sealed') this.#sealed = true;
    else this.#leaseEnds = Math.max(this.#leaseEnds, asked + LEASE_MS);
    return { state, revision: Number(last.revision) };
  }

  async move(from: Phase, to: LogState): Promise<void> {
    const { state, revision } = await this.read();
    if (state.phase === from) await this.#record(revision + 1, { ...state, ...to });
    // Also when already sealed, since whoever sealed it may not have waited.
    if (to.phase === 'sealed') await sleep(LEASE_MS * 1.2);
  }

  /** If not, no `seal` had finished when this was called. */
  async isSealed(): Promise<boolean> {
    const now = performance.now();
    while (!this.#sealed && now >= this.#leaseEnds) {
      await (this.#renewing ??= this.read().finally(() => (this.#renewing = undefined)));
    }
    return this.#sealed;
  }

  async #record(revision: number, state: EsdbLogState): Promise<void> {
    await this.#db.append(this.#stream, revision, [jsonEvent({ type: 'state', data: { ...state } })]);
  }
}
