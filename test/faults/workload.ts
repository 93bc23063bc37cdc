import { asKind, Problem, verbs, type Event, type Verb } from '@charter/contracts';
import type { Json } from '../support/client.ts';
import type { Chance } from './chance.ts';
import { charterFor, RESENDABLE, type Terms } from './shop.ts';
import type { Tally } from './tally.ts';
import { Violation, type Witness } from './witness.ts';

/** Asks any gateway. A refusal, and a request that got no answer, are thrown as a `Problem`. */
export type Door = (token: string, verb: Verb, input: Record<string, unknown>) => Promise<Json>;

interface Holder {
  id: string;
  token: string;
}

const BEHIND_STATE: Record<string, Event['type']> = {
  denied: 'action.denied',
  pending: 'action.proposed',
  running: 'action.authorised',
  unknown: 'action.lost',
  stale: 'approval.lapsed',
  rejected: 'approval.rejected',
};

const DELEGATED = ['note', 'refund', 'payout', 'transfer', 'coupon'].map((deed) => `shop:${deed}:*`);
/** How long a person leaves an unknown action, so that it is not still on its way to the shop. */
const SETTLING_MS = 30_000;

export interface Setting {
  door: Door;
  chance: Chance;
  witness: Witness;
  tally: Tally;
  owner: string;
  terms: Terms;
  shopUrl: string;
  /** How often authority is narrowed or widened, where 1 is about one request in six. */
  upheaval: number;
}

/** What agents and people do, at random. Any number of steps may be under way at once. */
export class Workload {
  private sessions: Holder[] = [];
  private readonly members: Holder[] = [];
  private readonly approvals: string[] = [];
  private readonly keyed: [Holder, Record<string, unknown>][] = [];
  private readonly paused = new Set<string>();
  private readonly unknownSince = new Map<string, number>();
  private orders = 0;

  constructor(private readonly setting: Setting) {}

  async step(): Promise<void> {
    const { chance, upheaval, tally } = this.setting;
    const live = Math.min(this.sessions.length, 1);
    const name = chance.weighted({
      spawn: this.sessions.length < 2 ? 30 : 2,
      delegate: 4 * live,
      act: 45 * live,
      retry: this.keyed.length && 10,
      decide: this.approvals.length && 25,
      resolve: 3,
      end: 2 * live * upheaval,
      pause: 3 * upheaval,
      resume: this.paused.size * 25,
      invite: this.members.length < 2 ? 6 : 0,
      revoke: this.members.length && 2 * upheaval,
      apply: 5 * upheaval,
    });
    try {
      await this[name]();
    } catch (error) {
      if (!(error instanceof Problem)) throw error;
      if (error.code === 'invalid') throw new Violation(`${name}: ${error.message}`);
      tally.add('Refusals', error.code);
    }
  }

  private ask(verb: Verb, input: Record<string, unknown>, token = this.setting.owner): Promise<Json> {
    this.setting.tally.add('Requests', verb.name);
    return this.setting.door(token, verb, input).catch((error) => {
      if (error.code === 'unauthenticated')
        this.sessions = this.sessions.filter((one) => one.token !== token);
      throw error;
    });
  }

  /** The owner, or sometimes whoever else may be at hand. */
  private someone(others: Holder[], probability: number): string {
    const { chance, owner } = this.setting;
    return others.length > 0 && chance.happens(probability) ? chance.pick(others).token : owner;
  }

  private async start(token: string, input: Record<string, unknown>): Promise<void> {
    const { chance, witness } = this.setting;
    const timeout = chance.pick([20, 3_600, 30 * 86_400, 30 * 86_400]);
    const session = await this.ask(verbs.spawn, { task: 'Mind the shop', timeout, ...input }, token);
    witness.told(session.id, 'session.started');
    this.sessions = [...this.sessions.slice(-3), session];
  }

  private spawn(): Promise<void> {
    return this.start(this.someone(this.members, 0.6), {
      agent: 'clerk',
      budget: this.setting.chance.between(2, 10),
    });
  }

  private delegate(): Promise<void> {
    const { chance } = this.setting;
    return this.start(chance.pick(this.sessions).token, {
      agent: chance.pick(['clerk', 'helper']),
      permissions: DELEGATED.filter(() => chance.happens(0.7)),
      budget: chance.happens(0.5) ? chance.between(1, 3) : undefined,
    });
  }

  private async act(): Promise<void> {
    const { chance, witness } = this.setting;
    const deed = chance.weighted({ note: 3, refund: 4, payout: 4, transfer: 3, coupon: 3, wipe: 0.5 });
    const args = { order: `order-${++this.orders}`, amount: chance.between(1, 3) };
    witness.asked(args.order, args.amount);
    const idempotencyKey = chance.happens(0.5) ? args.order : undefined;
    const call: (typeof this.keyed)[number] = [
      chance.pick(this.sessions),
      { action: `shop:${deed}`, args, idempotencyKey },
    ];
    if (idempotencyKey && this.keyed.push(call) > 4) this.keyed.shift();
    await this.call(...call);
  }

  private retry(): Promise<void> {
    return this.call(...this.setting.chance.pick(this.keyed));
  }

  private async call({ token }: Holder, input: Record<string, unknown>): Promise<void> {
    const { id, state, approval } = await this.ask(verbs.act, input, token);
    this.setting.tally.add('Answers to actions', state);
    if (state === 'done' || state === 'failed') this.setting.witness.toldOutcome(id, state);
    else this.setting.witness.told(id, BEHIND_STATE[state]!);
    if (state === 'pending' && approval) this.approvals.push(approval);
  }

  /** Sometimes twice, and sometimes by one who may not. */
  private async decide(): Promise<void> {
    const { chance, witness } = this.setting;
    const id = chance.happens(0.4) ? this.approvals[0]! : this.approvals.shift()!;
    const approves = chance.happens(0.85);
    const token = this.someone([...this.members, ...this.sessions], 0.25);
    await this.ask(approves ? verbs.approve : verbs.reject, { id }, token);
    witness.told(asKind('act', id), approves ? 'approval.granted' : 'approval.rejected');
  }

  /** A person looks in the shop, and says what they found. */
  private async resolve(): Promise<void> {
    const { witness } = this.setting;
    for (const { id, deed, order, state } of witness.actions.values()) {
      if (state !== 'unknown') continue;
      if (!this.unknownSince.has(id)) this.unknownSince.set(id, performance.now());
      const done = witness.effects.has(order);
      if (!done && (deed === RESENDABLE || performance.now() - this.unknownSince.get(id)! < SETTLING_MS))
        continue;
      await this.ask(verbs.resolve, { id, done });
      return witness.told(id, 'action.resolved');
    }
  }

  private async end(): Promise<void> {
    const { ended } = await this.ask(verbs.end, { id: this.setting.chance.pick(this.sessions).id });
    for (const id of ended) this.setting.witness.told(id, 'session.ended');
  }

  private async pause(): Promise<void> {
    const { chance, witness } = this.setting;
    const [agent, size] = [chance.pick(['', 'clerk', 'helper']), witness.size];
    await this.ask(verbs.pause, { agent: agent || undefined }).finally(() => this.paused.add(agent));
    witness.toldPaused(agent, size);
  }

  private async resume(): Promise<void> {
    const agent = this.setting.chance.pick([...this.paused]);
    await this.ask(verbs.resume, { agent: agent || undefined });
    this.paused.delete(agent);
  }

  private async invite(): Promise<void> {
    const member = await this.ask(verbs.createToken, { member: this.setting.chance.pick(['alice', 'bob']) });
    this.setting.witness.told(member.id, 'token.created');
    this.members.push(member);
  }

  private async revoke(): Promise<void> {
    const { id } = this.members.shift()!;
    await this.ask(verbs.revokeToken, { id });
    this.setting.witness.told(id, 'token.revoked');
  }

  private async apply(): Promise<void> {
    const { chance, witness, terms, shopUrl } = this.setting;
    const money = chance.weighted({ auto: 3, approve: 2, deny: 1 });
    const files = charterFor({ ...terms, money, edition: chance.happens(0.25) ? 2 : 1 }, shopUrl);
    witness.told((await this.ask(verbs.apply, { files })).hash, 'charter.applied');
  }
}
