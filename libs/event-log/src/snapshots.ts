import type { Head } from './envelope.ts';

export interface Snapshot {
  head: Head;
  /** The decider's version. A snapshot of another version is ignored. */
  version: number;
  state: string;
}

/** A cache of deciders' states, and of the closed things that they have set aside. It can be deleted. */
export abstract class Snapshots {
  abstract load(stream: string): Promise<Snapshot | undefined>;
  /** The revision of the stream's snapshot, or -1. */
  abstract revision(stream: string): Promise<number>;
  /** Saves both or neither. What earlier saves archived stays. */
  abstract save(stream: string, snapshot: Snapshot, archived: ReadonlyMap<string, unknown>): Promise<void>;
  abstract lookUp(stream: string, key: string): Promise<unknown>;
}
