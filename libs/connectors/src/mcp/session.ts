import { Problem } from '@charter/contracts';
import type { Tool } from '@modelcontextprotocol/client';
import type { Args, Outcome } from '../connector.ts';
import type { Link } from './link.ts';

/** A link and its calls in flight, which closing waits for. */
export class Session {
  readonly link: Link;
  readonly openedAt = Date.now();
  #inFlight = 0;
  #idle?: () => void;
  #closing?: Promise<void>;

  constructor(link: Link) {
    this.link = link;
  }

  async tools(timeout: number): Promise<Tool[]> {
    try {
      return (await this.link.client.listTools(undefined, { timeout, cacheMode: 'refresh' })).tools;
    } catch (error) {
      throw new Problem('upstream', `it did not list its tools (${(error as Error).message}).`);
    }
  }

  async call(tool: Tool, args: Args, timeout: number): Promise<Outcome> {
    this.#inFlight++;
    try {
      return await this.link.call(tool, args, timeout);
    } finally {
      if (--this.#inFlight === 0) this.#idle?.();
    }
  }

  close(): Promise<void> {
    return (this.#closing ??= new Promise<void>((resolve) => {
      if (this.#inFlight === 0) resolve();
      else this.#idle = resolve;
    }).then(() => this.link.client.close().catch(() => {})));
  }
}
