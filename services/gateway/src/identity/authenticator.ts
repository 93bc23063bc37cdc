import { Bus } from '@charter/bus';
import { credentialOf, policy, Problem, rootOf, type Caller, type SessionCaller } from '@charter/contracts';
import { Injectable } from '@nestjs/common';
import { LRUCache } from 'lru-cache';
import { Charters } from '../catalogue/charters.ts';
import type { SignedTokens } from './signed-tokens.ts';

/** What a request presents, by whatever door it came in. */
export interface Presented {
  token: string | undefined;
  workspace?: string;
  /** A descendant of the token's session, to act as. */
  as?: string;
}

@Injectable()
export class Authenticator {
  private readonly sessions = new LRUCache<string, SessionCaller>({ max: 20_000 });
  private readonly holders = new LRUCache<string, string>({ max: 20_000 });
  private signedTokens: Promise<SignedTokens> | undefined;

  constructor(
    private readonly bus: Bus,
    private readonly charters: Charters,
  ) {}

  /** Asks policy, and brings this gateway's charter up to date on the way. */
  async identify({ token, workspace, as }: Presented): Promise<Caller> {
    if (!token) throw new Problem('unauthenticated', 'Send a token as `Authorization: Bearer TOKEN`.');
    try {
      // Every JWT begins so, and none of Charter's own tokens does.
      const caller = await (token.startsWith('ey')
        ? this.identifySigned(token, workspace)
        : this.identifyOwn(token, workspace, as));
      this.holders.set(
        token,
        caller.kind === 'session' ? rootOf(caller.session) : `${caller.kind}:${caller.name}`,
      );
      return caller;
    } catch (error) {
      if (error instanceof Problem && error.code === 'unauthenticated') this.holders.delete(token);
      throw error;
    }
  }

  /** Whose share of the gateway a token uses, once it has been seen to be good. A root session's tree has one. */
  holderOf({ token }: Presented): string | undefined {
    return token === undefined ? undefined : this.holders.get(token);
  }

  private async identifyOwn(token: string, workspace?: string, as?: string): Promise<Caller> {
    this.sessions.delete(token);
    const { caller, head } = await this.bus.call(policy.identify, {
      credential: credentialOf(token),
      workspace,
      as,
    });
    await this.charters.reach(head);
    if (caller.kind === 'session' && !caller.timedOut && as === undefined) this.sessions.set(token, caller);
    return caller;
  }

  /**
   * Which session a token belongs to never changes, but whether it is live does. So this is only for requests in
   * which policy checks the session again.
   */
  recognise({ token, workspace, as }: Presented): SessionCaller | undefined {
    const caller = token === undefined || as !== undefined ? undefined : this.sessions.get(token);
    return workspace === undefined || workspace === caller?.workspace ? caller : undefined;
  }

  private async identifySigned(token: string, workspace: string | undefined): Promise<Caller> {
    this.signedTokens ??= import('./signed-tokens.ts').then(({ SignedTokens }) => new SignedTokens());
    for (;;) {
      const { charter, revision } = await this.charters.refresh();
      const credential = await (await this.signedTokens).verify(charter, token);
      const { caller, head } = await this.bus.call(policy.identify, { credential, workspace });
      // A charter that was applied meanwhile may no longer trust the token's issuer.
      if (head.charter <= revision) return caller;
    }
  }
}
