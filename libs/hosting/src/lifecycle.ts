/** How a service takes part in its process's readiness and shutdown. */
export abstract class Lifecycle {
  /**
   * Embedded: when this process took the data folder's lock, so that whatever was claimed earlier died with
   * another process. Undefined in a cluster.
   */
  abstract readonly soleSince: number | undefined;
  /** `/readyz` fails while any check gives false, throws or is slow. */
  abstract readyWhen(name: string, check: () => Promise<boolean> | boolean): void;
  /** Runs first at shutdown, while every service and store still works: finish calls in flight here. */
  abstract onDrain(drain: () => Promise<void> | void): void;
  /** Runs after all draining, before the bus and the stores close: stop followers and timers here. */
  abstract onStop(stop: () => Promise<void> | void): void;
}
