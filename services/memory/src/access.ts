import { Bus } from '@charter/bus';
import { Problem, remembering, type Caller, type SessionCaller } from '@charter/contracts';
import { Injectable } from '@nestjs/common';
import { Directory, type Listing } from './directory.ts';
import type { Memory } from './rules/memory.ts';
import { filterOf, isWithin, streamOf } from './rules/scopes.ts';
import type { Shelf } from './rules/shelf.ts';
import { Shelves } from './shelves.ts';

export function noSuchMemory(id: string): Problem {
  return new Problem(
    'not-found',
    `There is no memory ${id} that you can see. \`charter memories\` lists them.`,
  );
}

/** The only way from a caller to a shelf. Members reach their workspace; policy answers for sessions. */
@Injectable()
export class Access {
  constructor(
    private readonly bus: Bus,
    private readonly directory: Directory,
    private readonly shelves: Shelves,
  ) {}

  async readable(caller: Caller, within: string | undefined): Promise<Shelf[]> {
    const filter = filterOf(within);
    const all = await this.directory.of(caller.workspace);
    const listings = await this.permitted(
      caller,
      all.filter(({ scope }) => isWithin(scope, filter)),
    );
    // Policy is asked about the name alone, so a refusal does not tell whether the scope holds anything.
    if (listings.length === 0 && filter !== undefined && caller.kind === 'session')
      await this.require(caller, 'read', filter, true);
    return Promise.all(listings.map(({ id, revision }) => this.shelves.at(id, revision)));
  }

  /** Refuses alike what does not exist and what the caller may not read. */
  async find(caller: Caller, id: string): Promise<{ shelf: Shelf; memory: Memory }> {
    const all = await this.directory.of(caller.workspace);
    const [listing] = await this.permitted(
      caller,
      all.filter((one) => one.id === streamOf(id)),
    );
    const shelf = listing && (await this.shelves.at(listing.id, listing.revision));
    const memory = shelf?.get(id);
    if (!shelf || !memory) throw noSuchMemory(id);
    return { shelf, memory };
  }

  async requireWriter(caller: Caller, scope: string): Promise<void> {
    if (caller.kind === 'session') return this.require(caller, 'write', scope);
    if (caller.kind !== 'member' || caller.tier === 'auditor')
      throw new Problem('forbidden', 'An auditor may read memories, but not change them.');
  }

  private async permitted(caller: Caller, listings: Listing[]): Promise<Listing[]> {
    if (caller.kind !== 'session') return listings;
    const open = listings.filter(({ agent }) => agent === null || agent === caller.agent);
    if (open.length === 0) return open;
    const scopes = open.map(({ scope }) => scope);
    const obstacles = await this.bus.call(remembering.access, {
      session: caller.session,
      verb: 'read',
      scopes,
    });
    return open.filter((_, at) => obstacles[at] === null);
  }

  private async require(
    caller: SessionCaller,
    verb: 'read' | 'write',
    scope: string,
    below?: true,
  ): Promise<void> {
    const { session } = caller;
    const [obstacle] = await this.bus.call(remembering.access, { session, verb, scopes: [scope], below });
    if (obstacle !== null) {
      throw new Problem(
        'forbidden',
        `This needs memory:${verb}:${scope}. ${obstacle} \`charter permissions\` lists what you hold, and \`charter request\` asks for more.`,
      );
    }
  }
}
