import { Bus } from '@charter/bus';
import { hashToken, newId, newMemberToken, policy, Problem, verbs, type Caller } from '@charter/contracts';
import { Injectable, type OnModuleInit } from '@nestjs/common';
import { ControlLog } from './control-log.ts';
import { decideRemoval, decideRevocation, decideToken } from './rules/administration.ts';
import { asOfNow } from './rules/identity.ts';
import { decideLink, decideRedemption } from './rules/sign-in.ts';

const iso = (time: number): string => new Date(time).toISOString();

/** Gives people tokens, and takes them away. */
@Injectable()
export class Tokens implements OnModuleInit {
  constructor(
    private readonly bus: Bus,
    private readonly control: ControlLog,
  ) {}

  onModuleInit(): void {
    this.handleTokens();
    this.handleLinks();
  }

  private handleTokens(): void {
    const { bus, control } = this;
    bus.handle(verbs.createToken, async ({ caller, input: { member } }) => {
      const id = newId('tok');
      const token = newMemberToken();
      await control.changeAs(caller, (state, person) =>
        decideToken(state, person, { token: id, member, hash: hashToken(token) }),
      );
      return { id, member, token };
    });

    bus.handle(verbs.listTokens, async ({ caller }) => {
      const now = Date.now();
      const items = (await control.current()).tokens
        .values()
        .filter(
          ({ member, expiresAt = Infinity }) =>
            now < expiresAt && (caller.administers || member === caller.name),
        )
        .map(({ id, member, at, use, expiresAt }) => ({
          id,
          member,
          at: iso(at),
          use,
          expires: expiresAt === undefined ? undefined : iso(expiresAt),
        }));
      return { items: [...items] };
    });

    bus.handle(verbs.revokeToken, ({ caller, input }) => this.revoke(caller, input.id));
    bus.handle(verbs.dropToken, ({ caller }) => {
      if (caller.token) return this.revoke(caller, caller.token);
      throw new Problem('invalid', 'Only your identity provider can revoke this token.');
    });

    bus.handle(verbs.removeMember, async ({ caller, input }) => {
      await control.changeAs(caller, (state, person, now) => decideRemoval(state, person, input.name, now));
      return input;
    });
  }

  private async revoke(caller: Extract<Caller, { kind: 'member' }>, id: string): Promise<{ id: string }> {
    await this.control.changeAs(caller, (state, person, now) => decideRevocation(state, person, id, now));
    return { id };
  }

  private handleLinks(): void {
    // The address is relative, as only the gateway knows its own.
    this.bus.handle(verbs.console, ({ caller }) => {
      const code = newMemberToken();
      const link = { token: newId('tok'), hash: hashToken(code) };
      return this.control.run((turn) => {
        const draft = decideLink(turn.state, asOfNow(turn.state, caller), link, turn.now);
        turn.record([draft]);
        return { url: `sign-in?code=${code}`, expires: iso(draft.facts.expiresAt!) };
      });
    });

    this.bus.handle(policy.redeemLink, ({ link, token: hash }) => {
      const browser = { token: newId('tok'), hash };
      return this.control.run((turn) => {
        const draft = decideRedemption(turn.state, link, browser, turn.now);
        turn.record([draft]);
        return { expiresAt: draft.facts.expiresAt! };
      });
    });
  }
}
