import { hash } from 'node:crypto';
import type { NatsConnection } from '@nats-io/transport-node';
import { ANY, HEARTBEAT_MS, subjects } from './wire.ts';

const FORGOTTEN_AFTER_MS = 4 * HEARTBEAT_MS;

/** Rendezvous hashing: every caller picks alike, and a replica that leaves moves only its own keys. */
function preferred(key: string, replicas: readonly string[]): string {
  if (replicas.length < 2) return replicas[0] ?? ANY;
  const scores = replicas.map((replica) => hash('sha1', replica + key));
  return replicas[scores.indexOf(scores.reduce((a, b) => (a > b ? a : b)))]!;
}

/** The live replicas of one service, as their heartbeats tell. */
export class Replicas {
  readonly #expiries = new Map<string, NodeJS.Timeout>();

  constructor(connection: NatsConnection, service: string) {
    connection.subscribe(subjects.presence(service), {
      callback: (error, message) => void (error ?? this.#heard(message.string())),
    });
  }

  pick(key: string | undefined): string {
    return key ? preferred(key, [...this.#expiries.keys()]) : ANY;
  }

  forget(replica: string): void {
    clearTimeout(this.#expiries.get(replica));
    this.#expiries.delete(replica);
  }

  #heard(replica: string): void {
    if (!/^\w{1,64}$/.test(replica) || this.#expiries.get(replica)?.refresh()) return;
    this.#expiries.set(replica, setTimeout(() => this.forget(replica), FORGOTTEN_AFTER_MS).unref());
  }
}
