/** Runs a limited number of tasks at once, so that a burst waits here and not against each task's timer. */
export class Gate {
  readonly #queue: PromiseWithResolvers<void>[] = [];
  #free: number;

  constructor(width: number) {
    this.#free = width;
  }

  async run<Result>(task: () => Promise<Result>): Promise<Result> {
    if (this.#free > 0) this.#free -= 1;
    else {
      const turn = Promise.withResolvers<void>();
      this.#queue.push(turn);
      await turn.promise;
    }
    try {
      return await task();
    } catch (error) {
      // Otherwise an outage would reach the last in line only after many time-outs.
      for (const turn of this.#queue.splice(0)) turn.reject(error);
      throw error;
    } finally {
      const next = this.#queue.shift();
      if (next) next.resolve();
      else this.#free += 1;
    }
  }
}
