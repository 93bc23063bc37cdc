import type { Event } from '@charter/contracts';
import { PRICES, RESENDABLE, termsOf, type Deed, type Terms } from './shop.ts';
import type { Tally } from './tally.ts';

export class Violation extends Error {}

export interface Effect {
  deed: Deed;
  order: string;
  amount: number;
  /** The idempotency key that it came with. */
  key?: string;
}

type Session = Event<'session.started'>['facts'] & { spent: number };

interface Action {
  id: string;
  deed: Deed;
  order: string;
  line: Session[];
  state: 'pending' | 'approved' | 'running' | 'unknown' | 'done' | 'failed' | 'denied' | 'rejected' | 'stale';
  proposal?: { edition: number; expiresAt: number };
  approver?: string;
  /** Its last authorisation, with what was wrong with that where it stands in the log. */
  claim?: { objection?: string };
}

function insist(holds: unknown, complaint: string): asserts holds {
  if (!holds) throw new Violation(complaint);
}

/**
 * Compares what the shop did, what callers were told and what the log holds. It has its own small model of the
 * shop's charter, and uses none of Charter's rules, so a fault in those cannot hide itself.
 */
export class Witness {
  /** How many events it has read. */
  size = 0;
  readonly actions = new Map<string, Action>();
  readonly effects = new Map<string, Effect>();
  private terms!: Terms;
  /** Of the integration, in each version of the charter. */
  private readonly editions: number[] = [];
  private readonly sessions = new Map<string, Session>();
  private readonly orders = new Map<string, Set<Action>>();
  private readonly amounts = new Map<string, number>();
  private readonly recorded = new Set<string>();
  /** For each agent, or '' for the workspace: the place in the log up to which it was last paused. */
  private readonly pausedUntil = new Map<string, number>();
  private couponsUnasked = 0;
  private checks: (() => void)[] = [];

  constructor(private readonly tally: Tally) {}

  asked(order: string, amount: number): void {
    this.amounts.set(order, amount);
  }

  /** A caller was told of something, so the log must hold this event about it. */
  told(id: string, type: Event['type']): void {
    this.expect(`${type} ${id}`, () => this.recorded.has(`${type} ${id}`));
  }

  toldOutcome(id: string, state: 'done' | 'failed'): void {
    this.expect(`that ${id} is ${state}`, () => this.actions.get(id)?.state === state);
  }

  /** A pause of what is already paused records nothing. */
  toldPaused(agent: string, askedAtSize: number): void {
    this.expect(`the pause of "${agent}"`, () => (this.pausedUntil.get(agent) ?? -1) > askedAtSize);
  }

  /** The shop is asked to do something, and does it unless it knows the idempotency key. */
  effect(effect: Effect): void {
    const { deed, order, key } = effect;
    const first = this.effects.get(order);
    if (key !== undefined && first?.key === key) return this.tally.add('Shop', 'resends under a known key');
    this.effects.set(order, effect);
    this.tally.add('Shop', `effects: ${deed}`);
    this.checks.push(() => {
      insist(!first, `At most once: the ${deed} of ${order} happened twice.`);
      this.judge(effect);
    });
  }

  /** Takes what has happened so far. Call what it gives once the log has been read up to now. */
  collect(): () => void {
    const checks = this.checks.splice(0);
    return () => checks.forEach((check) => check());
  }

  /** Actions that Charter has yet to carry on with by itself. */
  unfinished(): string[] {
    return [...this.actions.values()]
      .filter(({ state }) => state === 'approved' || state === 'running')
      .map(({ id, state }) => `${id} (${state})`);
  }

  read(event: Event): void {
    this.size++;
    this.tally.add('Events', event.type);
    const facts = event.facts as Partial<Record<'id' | 'about' | 'session' | 'token' | 'hash', string>>;
    this.recorded.add(
      `${event.type} ${facts.id ?? facts.about ?? facts.session ?? facts.token ?? facts.hash}`,
    );
    switch (event.type) {
      case 'charter.applied':
        this.terms = termsOf(event.facts.files);
        this.editions[event.facts.version] = this.terms.edition;
        return;
      case 'pause.set':
      case 'pause.lifted':
        this.pausedUntil.set(event.facts.agent ?? '', event.type === 'pause.set' ? Infinity : this.size);
        return;
      case 'session.started':
        this.sessions.set(event.facts.session, { ...event.facts, spent: 0 });
        return;
      case 'action.proposed':
        this.open(event).proposal = {
          edition: this.editions[event.facts.charter]!,
          expiresAt: event.facts.expiresAt,
        };
        return;
      case 'action.authorised': {
        const action = event.facts.approval ? this.actions.get(event.facts.id)! : this.open(event);
        action.claim = { objection: this.objectionTo(action, event.at) };
        action.state = 'running';
        return;
      }
      case 'action.denied':
        this.open(event).state = 'denied';
        return;
    }
    const action = this.actions.get(facts.id ?? facts.about ?? '');
    if (action) this.advance(action, event);
  }

  private advance(action: Action, event: Event): void {
    switch (event.type) {
      case 'approval.granted':
        insist(action.state === 'pending', `One approval: ${action.id} was approved while ${action.state}.`);
        return void Object.assign(action, { state: 'approved', approver: event.actor });
      case 'approval.rejected':
      case 'approval.lapsed':
        action.state = event.type === 'approval.lapsed' ? 'stale' : 'rejected';
        return;
      case 'action.voided':
        action.claim = undefined;
        if (action.approver) action.state = 'approved';
        else this.actions.delete(action.id);
        return;
      case 'action.lost':
        action.state = 'unknown';
        return;
      case 'action.finished':
      case 'action.resolved': {
        const done = event.type === 'action.resolved' ? event.facts.done : event.facts.outcome === 'done';
        action.state = done ? 'done' : 'failed';
        insist(
          done === this.effects.has(action.order),
          `The log says that ${action.id} is ${action.state}, and the shop disagrees.`,
        );
      }
    }
  }

  private expect(what: string, holds: () => boolean): void {
    this.tally.add('Checks', 'acknowledgements found in the log');
    this.checks.push(() => insist(holds(), `An acknowledged record was lost: ${what}.`));
  }

  private open({ facts }: Event<'action.proposed' | 'action.authorised' | 'action.denied'>): Action {
    const { id, permission } = facts;
    insist(!this.actions.has(id), `At most once: ${id} was decided twice.`);
    const [, deed, order] = permission.split(':') as [string, Deed, string];
    const line: Session[] = [];
    for (let at = this.sessions.get(facts.session); at; at = this.sessions.get(at.parent ?? ''))
      line.push(at);
    const action: Action = { id, deed, order, line, state: 'pending' };
    this.actions.set(id, action);
    this.orders.set(order, (this.orders.get(order) ?? new Set()).add(action));
    return action;
  }

  private objectionTo({ deed, line, proposal, approver, state }: Action, at: number): string | undefined {
    const { terms, recorded } = this;
    if (['', ...line.map(({ agent }) => agent)].some((agent) => this.pausedUntil.get(agent) === Infinity))
      return 'a pause was in force';
    for (const { session, startedWith, permissions, agent, expiresAt } of line) {
      if (recorded.has(`session.ended ${session}`)) return `${session} had ended`;
      if (recorded.has(`token.revoked ${startedWith}`)) return `the token behind ${session} was revoked`;
      if (permissions?.includes(`shop:${deed}:*`) === false) return `${session} was not given that`;
      if (agent === 'helper' && (deed === 'transfer' || deed === 'coupon')) return 'a helper may not';
      if (!proposal && at >= expiresAt) return `${session} had timed out`;
    }
    const { money } = terms;
    const mode = {
      note: 'auto',
      coupon: 'auto',
      refund: money,
      payout: money,
      transfer: 'approve',
      wipe: 'deny',
    }[deed];
    if (mode === 'deny') return 'the charter denied it';
    if (!proposal) return mode === 'auto' ? undefined : 'it needed an approval';
    if (state !== 'approved') return 'it had no unused approval';
    if (approver !== 'member:louis' && approver !== 'member:alice') return `${approver} may not approve`;
    if (proposal.edition !== terms.edition) return 'the integration had changed since it was proposed';
    return at < proposal.expiresAt ? undefined : 'its approval had run out';
  }

  private judge({ deed, order, amount, key }: Effect): void {
    const what = `the ${deed} of ${order}`;
    const action = [...(this.orders.get(order) ?? [])].find(({ claim }) => claim);
    insist(action?.deed === deed, `Recorded before done: ${what} has no authorisation in the log.`);
    insist(
      !action.claim!.objection,
      `No authority: ${what} (${action.id}) ran, though ${action.claim!.objection}.`,
    );
    insist(amount === this.amounts.get(order), `The arguments of ${what} were changed.`);
    insist(
      deed !== RESENDABLE || key === action.id,
      `The idempotency key of ${what} is not its action's id.`,
    );
    insist(action.state !== 'failed', `The log says that ${action.id} failed, and ${what} happened.`);
    for (const session of action.line) {
      session.spent += PRICES[deed] * 1e6;
      insist(
        session.spent <= (session.budget ?? Infinity),
        `Overspent: ${what} took ${session.session} past its budget.`,
      );
      if (PRICES[deed] > 0 && session.spent === session.budget)
        this.tally.add('Checks', 'budgets spent to the last dollar');
    }
    if (deed === 'coupon' && !action.proposal)
      insist(
        (this.couponsUnasked += amount) <= this.terms.coupons,
        `Overspent: ${what} went past the limit.`,
      );
    this.tally.add('Checks', action.proposal ? 'effects with an approval' : 'effects under a rule');
  }
}
