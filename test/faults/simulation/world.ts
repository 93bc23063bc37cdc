import { createHash } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Outcome } from '@charter/connectors';
import { newMemberToken, type Event, type Verb } from '@charter/contracts';
import { Journal } from '@charter/event-log';
import { ReadModels } from '@charter/read-models';
import { verifyRecords } from '@charter/replay';
import type { Dispatcher } from '../../../services/gateway/src/edge/dispatcher.ts';
import { Chance } from '../chance.ts';
import { charterFor, SEND_TIMEOUT, type Terms } from '../shop.ts';
import type { Tally } from '../tally.ts';
import { Violation, Witness, type Effect } from '../witness.ts';
import { Workload } from '../workload.ts';
import { Network, SimulatedBus } from './network.ts';
import { startQueue } from './queue.ts';
import { startGateway, startPolicy, type Ground, type Keys } from './replicas.ts';
import { Host, Scheduler, thisHost } from './scheduler.ts';
import { checkpointTable, DerivedKeys, SimulatedStore } from './stores.ts';

const CALLERS = 5;
const REQUESTS_EACH = 14;
const TERMS: Terms = { money: 'auto', edition: 1, coupons: 5 };
const SHOP_URL = 'http://shop.invalid';
const CALM = { drop: 0, delay: 0, repeat: 0 };
const DAY = 86_400_000;
/** How long Charter has, once the faults stop, to finish what it began. */
const RECOVERY_MS = 120_000;

type Service = 'policy' | 'gateway' | 'decision-queue';

/** One run. The seed chooses the replicas, how often each fault strikes, and every request, delay and id. */
export class World {
  private readonly chance: Chance;
  private readonly scheduler: Scheduler;
  private readonly network: Network;
  private readonly store: SimulatedStore;
  private readonly witness: Witness;
  /** Callers, the shop and the log's server. It neither crashes nor loses time. */
  private readonly outside: Host;
  private readonly checkpoints = new Map();
  private readonly replicas: Record<Service, Host[]> = { policy: [], gateway: [], 'decision-queue': [] };
  private readonly dispatchers = new WeakMap<Host, Dispatcher>();
  private readonly history = createHash('sha256');
  /** For each step of a replica. */
  private mishaps = { crash: 0, freeze: 0, jump: 0 };

  constructor(
    seed: number,
    private readonly keys: Keys,
    private readonly tally: Tally,
    private readonly trace?: (line: string) => void,
  ) {
    this.chance = new Chance(seed);
    this.scheduler = new Scheduler(this.chance);
    this.outside = new Host('outside', this.scheduler);
    this.network = new Network(this.chance, CALM, (fault, about) => this.fault(fault, about));
    this.store = new SimulatedStore(this.outside, this.network);
    this.witness = new Witness(tally);
  }

  /** Throws at the first step that breaks a guarantee. Gives a digest of all that happened. */
  async run(): Promise<string> {
    const { chance, scheduler, witness, tally } = this;
    const owner = newMemberToken();
    const load = async () => ({ files: charterFor(TERMS, SHOP_URL), token: owner });
    await this.until(() => startPolicy(this.ground()).found(load));
    for (const service of ['policy', 'gateway'] as const)
      for (let index = chance.between(0, 2); index >= 0; index--) this.start(service, index);
    this.start('decision-queue', 0);

    const rate = (most: number) => chance.pick([0, most / 8, most / 3, most]);
    this.network.weather = { drop: rate(0.02), delay: rate(0.15), repeat: rate(0.1) };
    this.mishaps = { crash: rate(0.012), freeze: rate(0.012), jump: rate(0.008) };
    const door = (token: string, verb: Verb, input: unknown) => this.ask(token, verb, input);
    const upheaval = chance.pick([0.3, 1, 2]);
    const workload = new Workload({
      door,
      chance,
      witness,
      tally,
      owner,
      terms: TERMS,
      shopUrl: SHOP_URL,
      upheaval,
    });
    const caller = async () => {
      for (let left = REQUESTS_EACH; left > 0; left--)
        await workload.step().then(() => sleep(chance.fraction() * 10));
    };
    await this.until(() => Promise.all(Array.from({ length: CALLERS }, caller)));

    this.calm();
    const deadline = scheduler.now + RECOVERY_MS;
    await this.until(async () => {
      do await sleep(10_000);
      while (witness.unfinished().length > 0 && scheduler.now < deadline);
    });
    if (witness.unfinished().length > 0)
      throw new Violation(`Never finished: ${witness.unfinished().join(', ')}`);

    const finding = await verifyRecords(this.store.records, { keys: new DerivedKeys() }, this.keys.signer);
    if (!finding.ok) throw new Violation(`The log does not verify: ${JSON.stringify(finding)}`);
    tally.add('Checks', 'logs verified');
    tally.add('Faults', 'append conflicts between replicas', this.store.conflicts);
    return this.history.digest('hex');
  }

  private async until(work: () => Promise<unknown>): Promise<void> {
    const { witness, store } = this;
    let working = true;
    const result = this.outside.enter(work).finally(() => (working = false));
    result.catch(() => {});
    let steps = 0;
    for (; working; steps++) {
      const host = await this.scheduler.step();
      while (witness.size < store.records.length) {
        const event = JSON.parse(store.records[witness.size]!.data) as Event;
        const { id, about, session, permission, outcome, control } = event.facts as Record<string, string>;
        const details = [id ?? about ?? session, permission, outcome, control].filter(Boolean).join(' ');
        this.note(`${event.stream}#${event.revision} ${event.type} ${details}`);
        witness.read(event);
      }
      witness.collect()();
      if (host !== this.outside) this.afflict(host);
    }
    this.tally.add('Checks', 'steps checked', steps);
    await result;
  }

  private ground(): Ground {
    const bus = new SimulatedBus(this.network, (service) =>
      this.chance.pick(this.replicas[service as Service]),
    );
    return {
      ...this.keys,
      bus,
      journal: new Journal(this.store, new DerivedKeys()),
      models: new ReadModels(checkpointTable(this.checkpoints)),
    };
  }

  private start(service: Service, index: number): void {
    const host = new Host(`${service} ${index}`, this.scheduler);
    host.skew = this.replicas[service][index]?.skew ?? 0;
    this.replicas[service][index] = host;
    host.enter(() => {
      const ground = this.ground();
      if (service === 'policy') startPolicy(ground);
      else if (service === 'gateway')
        this.dispatchers.set(
          host,
          startGateway(ground, (effect) => this.send(effect)),
        );
      else startQueue(ground.bus, this.witness);
    });
  }

  /** Strikes a replica just after it has done something, which is when it has most to lose. */
  private afflict(host: Host): void {
    const { chance, mishaps } = this;
    if (chance.happens(mishaps.crash)) {
      const [service, index] = host.name.split(' ');
      this.fault(`crash of ${service}`, host.name);
      host.alive = false;
      if (chance.happens(0.1)) this.fault('checkpoints deleted', void this.checkpoints.clear());
      this.outside.after(chance.between(1, 500), () => this.start(service as Service, Number(index)));
    } else if (chance.happens(mishaps.freeze)) {
      this.fault('process frozen', host.name);
      host.frozenUntil = this.scheduler.now + 20_000 ** chance.fraction();
    } else if (chance.happens(mishaps.jump)) {
      const jump = chance.pick([-1, 1]) * chance.pick([500, 15_000, 90_000, 4 * DAY]);
      this.fault(`clock jump ${jump > 0 ? 'forward' : 'back'}`, `${host.name} by ${jump} ms`);
      host.skew += jump;
    }
  }

  /** Clocks come to agree on a time that none has passed. */
  private calm(): void {
    this.network.weather = CALM;
    this.mishaps = { crash: 0, freeze: 0, jump: 0 };
    const latest = this.store.records.reduce((most, { data }) => Math.max(most, JSON.parse(data).at), 0);
    const hosts = Object.values(this.replicas).flat();
    const skew = Math.max(latest - this.outside.enter(Date.now), ...hosts.map((host) => host.skew));
    for (const host of hosts) host.skew = skew;
  }

  private ask(token: string, verb: Verb, input: unknown): Promise<unknown> {
    const route = { kind: 'caller', about: verb.name, timeout: 15_000 };
    const invoke = () =>
      this.dispatchers.get(thisHost())!.invoke(verb, input, { token, hungUp: () => false });
    return this.network.ask(this.chance.pick(this.replicas.gateway), route, invoke).catch((error) => {
      throw error.code === 'internal' ? new Violation(`${verb.name}: ${error.message}`) : error;
    });
  }

  private send(effect: Effect): Promise<Outcome> {
    const answer = (): Outcome => {
      if (effect.order.endsWith('7')) return { outcome: 'failed', reason: 'The shop refused.' };
      this.note(`the shop is asked for the ${effect.deed} of ${effect.order}`);
      this.witness.effect(effect);
      return { outcome: 'done', result: null };
    };
    return this.network
      .ask(this.outside, { kind: 'shop', about: effect.order, timeout: SEND_TIMEOUT }, answer)
      .catch(() => ({ outcome: 'unknown', reason: 'The shop did not answer.' }));
  }

  private fault(fault: string, about = ''): void {
    this.tally.add('Faults', fault);
    this.note(`! ${fault} ${about}`);
  }

  private note(what: string): void {
    const line = `${this.scheduler.now.toFixed(1).padStart(10)} ${what}`;
    this.history.update(line);
    this.trace?.(line);
  }
}
