import { Bus } from '@charter/bus';
import {
  Problem,
  prove,
  rebuildIn,
  sessionStreamOf,
  verbs,
  type OutputOf,
  type Receipt,
  type RequestOf,
} from '@charter/contracts';
import { Journal } from '@charter/event-log';
import {
  consistencyProof,
  inclusionProof,
  lineOf,
  signStatement,
  type Checkpoint,
  type Signed,
} from '@charter/proofs';
import { discloser } from '@charter/replay';
import { Signer } from '@charter/vault';
import { Injectable, type OnModuleInit } from '@nestjs/common';
import { ControlLog } from '../control-log.ts';
import { LogTree } from './log-tree.ts';

/** Signs checkpoints, and proves what lies under them. */
@Injectable()
export class Notary implements OnModuleInit {
  constructor(
    private readonly bus: Bus,
    private readonly journal: Journal,
    private readonly control: ControlLog,
    private readonly tree: LogTree,
    private readonly signer: Signer,
  ) {}

  onModuleInit(): void {
    this.bus.handle(verbs.auditKey, async () => {
      const [newest, ...earlier] = [...(await this.control.current()).keys.values()].reverse();
      return { id: newest!.key, key: newest!.publicKey, earlier: earlier.map(({ publicKey }) => publicKey) };
    });
    this.bus.handle(verbs.checkpoint, ({ input }) => this.checkpoint(input.earlier));
    this.bus.handle(prove, (request) => this.prove(request));
    this.bus.handle(rebuildIn('policy'), () => this.tree.rebuild());
  }

  async sign(head: Pick<Checkpoint, 'size' | 'root' | 'withheld'>): Promise<Signed> {
    const keys = [...(await this.control.current()).keys.values()];
    return signStatement(this.signer, { kind: 'checkpoint', ...head, at: new Date().toISOString(), keys });
  }

  private async checkpoint(earlier: number | undefined): Promise<OutputOf<typeof verbs.checkpoint>> {
    const head = await this.tree.head();
    const checkpoint = await this.sign(head);
    if (earlier === undefined) return { size: head.size, checkpoint };
    if (earlier > head.size) {
      throw new Problem(
        'conflict',
        `That checkpoint covers ${earlier} events, and this log has ${head.size}. It is another log's, or this one was shortened.`,
      );
    }
    const proof = await consistencyProof(this.tree.view().subtrees, earlier, head.size);
    return { size: head.size, checkpoint, extends: { size: earlier, proof } };
  }

  private async prove({ action, revisions, shown }: RequestOf<typeof prove>): Promise<Receipt> {
    const stream = sessionStreamOf(action);
    const head = await this.tree.head();
    const view = this.tree.view();
    const disclose = discloser(this.journal);
    const records = revisions.map(async (revision) => {
      const near = await view.recordsNear(await this.tree.leafNear(stream, revision));
      const offset = near.records.findIndex((one) => one.stream === stream && one.revision === revision);
      const [record] = await this.journal.store.read(stream, revision, 1);
      if (!record || offset < 0) throw this.tree.lost();
      const index = near.first + offset;
      const line = lineOf(await disclose(record, index, shown.includes(revision)));
      return { line, proof: await inclusionProof(view.subtrees, index, head.size) };
    });
    return { receipt: action, records: await Promise.all(records), checkpoint: await this.sign(head) };
  }
}
