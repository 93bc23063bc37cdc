import { own } from '@charter/charter';
import { Problem, signalStreamOf } from '@charter/contracts';
import { Journal, recordOnce } from '@charter/event-log';
import { Secrets } from '@charter/vault';
import { Injectable } from '@nestjs/common';
import { Charters, type Applied } from '../catalogue/charters.ts';
import { deliveriesIn, type Delivery } from '../rules/deliveries.ts';
import { fileSignal, signalIdOf, type Address } from '../rules/filing.ts';
import { checkOrigin, proofIn, type Arrival, type Hook } from '../rules/proofs-of-origin.ts';

export interface Receipt {
  id: string;
  duplicate: boolean;
}

/** The only writer of signals. It appends to the log itself, since their bodies are too large for the bus. */
@Injectable()
export class Intake {
  constructor(
    private readonly journal: Journal,
    private readonly charters: Charters,
    private readonly secrets: Secrets,
  ) {}

  /** Refuses what it can before the body is read. GitHub never retries, so policy being down must not refuse. */
  async admit(address: Address, headers: Arrival['headers']): Promise<void> {
    await this.charters.refresh().catch(() => this.charters.current);
    proofIn(this.hookAt(address), headers);
  }

  /** Resolves once every event in the delivery is durable. */
  async receive(
    address: Address,
    arrival: Arrival,
  ): Promise<Receipt | { items: Receipt[] } | { challenge: string }> {
    const applied = this.charters.current;
    const source = this.hookAt(address);
    const secret = await this.secrets.get(source.secret);
    if (!secret)
      throw new Problem(
        'unavailable',
        'This source has no secret yet. `charter secret list` shows what is missing.',
      );
    checkOrigin(source, secret, arrival, Date.now());
    const deliveries = deliveriesIn(address.source, source, arrival);
    if (!Array.isArray(deliveries)) return deliveries;
    const items = await this.record(applied, address, deliveries);
    return items.length === 1 ? items[0]! : { items };
  }

  /** All are checked before any is stored, and they are stored in order. */
  async record(applied: Applied, address: Address, deliveries: Delivery[]): Promise<Receipt[]> {
    const drafts = deliveries.map((delivery) =>
      fileSignal(applied, address, signalIdOf(address, delivery.id), this.secrets.redactor.redact(delivery)),
    );
    const receipts: Receipt[] = [];
    for (const draft of drafts) {
      const { id } = draft.facts;
      receipts.push({ id, duplicate: !(await recordOnce(this.journal, signalStreamOf(id), draft)) });
    }
    return receipts;
  }

  private hookAt({ workspace, source: name }: Address): Hook {
    const source = own(own(this.charters.current.charter.workspaces, workspace)?.sources ?? {}, name);
    if (source && source.kind !== 'schedule') return source;
    throw new Problem('not-found', 'The charter has no such source. The address is /hooks/WORKSPACE/SOURCE.');
  }
}
