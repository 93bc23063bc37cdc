import { appendFileSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { Problem } from '@charter/contracts';
import { decode } from '@charter/event-log';
import type { Signed } from '@charter/proofs';
import { Client } from '../../support/client.ts';
import { readRecords, writeFiles } from '../../support/system.ts';
import { startUpstream } from '../../support/upstream.ts';
import { verifySystem } from '../../support/verify.ts';
import type { Chance } from '../chance.ts';
import { charterFor, type Deed, type Terms } from '../shop.ts';
import type { Tally } from '../tally.ts';
import { Violation, Witness } from '../witness.ts';
import { Workload, type Door } from '../workload.ts';
import type { SmallDisk } from './disk.ts';
import { deployParts, type Deployed, type Part } from './parts.ts';

export type Fault = 'kill' | 'pause' | 'full disk';

const CALLERS = 8;
const TERMS: Terms = { money: 'auto', edition: 1, coupons: 150 };
const RECOVERY_MS = 90_000;

function doorTo(urls: string[], chance: Chance): Door {
  return async (token, { method, path }, { id, ...input }) => {
    const { status, body } = await new Client(chance.pick(urls), token)
      .send(method, path.replace(':id', String(id)), method === 'DELETE' ? undefined : input)
      .catch(() => Promise.reject(new Problem('unavailable', 'The gateway did not answer.')));
    if (status >= 400 && !body.state) throw new Problem(body.code, body.detail);
    return body;
  };
}

interface Options {
  clustered: boolean;
  /** For the charter and the services' output. */
  home: string;
  disk?: SmallDisk;
  chance: Chance;
  tally: Tally;
}

/** One deployment, with a shop to act on, that goes through one fault after another. */
export class Ordeal implements AsyncDisposable {
  private readonly cleanUp = new AsyncDisposableStack();
  private readonly witness: Witness;
  private deployed!: Deployed;
  private workload!: Workload;
  private owner!: string;
  private checkpoint: Signed | undefined;
  private readonly turns = new Map<Fault, Part[]>();
  /** Called when the shop has done something and has not yet said so. */
  private onEffect = (): void => {};

  constructor(private readonly options: Options) {
    this.witness = new Witness(options.tally);
  }

  async start(): Promise<void> {
    const { clustered, home, disk, chance, tally } = this.options;
    const { witness } = this;
    const shop = await startUpstream(async ({ url, body, headers }) => {
      const [deed, order] = url.split('/').slice(-2) as [Deed, string];
      if (order.endsWith('13')) return { status: 422 };
      witness.effect({ deed, order, amount: body.amount, key: headers['idempotency-key'] as string });
      this.onEffect();
      await sleep(chance.between(5, 100));
    });
    this.cleanUp.defer(shop.stop);
    const [dir, data] = [join(home, 'charter'), join(disk?.dir ?? home, 'data')];
    writeFiles(dir, charterFor(TERMS, shop.url));
    const env = { HOME: home, PATH: process.env.PATH, NODE_COMPILE_CACHE: join(home, 'compiled') };
    const onOutput = (text: string, service = 'embedded') =>
      appendFileSync(join(home, `${service}.log`), text);
    this.deployed = await deployParts(clustered, { dir, data, cwd: home, env, onOutput }, this.cleanUp);
    const owner = (this.owner = readFileSync(join(data, 'owner.token'), 'utf8').trim());
    const door = doorTo(this.deployed.urls, chance);
    this.workload = new Workload({
      door,
      chance,
      witness,
      tally,
      owner,
      terms: TERMS,
      shopUrl: shop.url,
      upheaval: 0.4,
    });
    await this.ready();
  }

  /** Causes the fault under load, mends it, and checks everything. Says what it did. */
  async endure(fault: Fault): Promise<string> {
    const { chance, tally } = this.options;
    const part = fault === 'full disk' ? undefined : this.nextFor(fault);
    const what = part ? `${fault} ${part.name}` : fault;
    const over = new AbortController();
    const callers = Array.from({ length: CALLERS }, async () => {
      while (!over.signal.aborted) await this.workload.step().then(() => sleep(chance.between(50, 350)));
    });
    const struck = (async () => {
      await sleep(chance.between(200, 600));
      await this.nextEffect();
      await sleep(chance.pick([0, 0, chance.between(1, 120)]));
      await this.strike(fault, part);
      await this.ready();
      await this.nextEffect();
    })().finally(() => over.abort());
    await Promise.allSettled([struck, ...callers]);
    await Promise.all([struck, ...callers]);
    await this.check();
    tally.add('Faults', what);
    return what;
  }

  /** Whatever was approved or under way must end with nobody's help. */
  async finish(): Promise<void> {
    for (
      const until = performance.now() + RECOVERY_MS;
      this.witness.unfinished().length > 0;
      await this.compare()
    ) {
      if (performance.now() > until)
        throw new Violation(`Never finished: ${this.witness.unfinished().join(', ')}`);
      await sleep(1_000);
    }
    await this.check();
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.cleanUp.disposeAsync();
  }

  /** Every part has its turn before any has a second. */
  private nextFor(fault: Fault): Part {
    if (!this.turns.get(fault)?.length) this.turns.set(fault, [...this.deployed.parts]);
    const left = this.turns.get(fault)!;
    return left.splice(this.options.chance.between(0, left.length - 1), 1)[0]!;
  }

  private async strike(fault: Fault, part: Part | undefined): Promise<void> {
    const { chance, disk, tally } = this.options;
    if (!part) {
      disk!.fill();
      await sleep(chance.between(3_000, 6_000));
      disk!.free();
    } else if (fault === 'kill') {
      await part.signal('SIGKILL');
      await sleep(chance.between(50, 500));
      await part.restart();
    } else {
      await part.signal('SIGSTOP');
      // The longest outlasts a call on the bus, and a claim.
      await sleep(chance.pick([1_000, 6_000, 13_000]));
      await part.signal('SIGCONT');
    }
    for (const each of this.deployed.parts) {
      if (!(await each.hasExited())) continue;
      // PostgreSQL stops when it cannot write its own log, and needs a supervisor to start it again.
      if (part || each.name !== 'postgres') throw new Violation(`The ${each.name} process ended by itself.`);
      tally.add('Faults', 'postgres stopped on a full disk');
      await each.restart();
    }
  }

  private async ready(): Promise<void> {
    for (const part of this.deployed.parts) await part.ready();
  }

  private nextEffect(): Promise<void> {
    return new Promise((resolve, reject) => {
      this.onEffect = resolve;
      setTimeout(() => reject(new Violation('Nothing reaches the shop any more.')), RECOVERY_MS).unref();
    });
  }

  private async compare(): Promise<void> {
    const judge = this.witness.collect();
    const records = await readRecords(this.deployed.logUrl);
    for (const record of records.slice(this.witness.size)) this.witness.read(decode(record));
    judge();
  }

  private async check(): Promise<void> {
    await this.compare();
    const system = { owner: this.owner, as: (token: string) => new Client(this.deployed.urls[0]!, token) };
    this.checkpoint = (await verifySystem(system, { earlier: this.checkpoint })).signed;
    this.options.tally.add('Checks', 'exports verified');
  }
}
