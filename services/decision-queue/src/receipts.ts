import { Bus } from '@charter/bus';
import {
  asKind,
  kindOf,
  prove,
  sessionStreamOf,
  verbs,
  type Receipt,
  type RequestOf,
} from '@charter/contracts';
import { decode, Journal } from '@charter/event-log';
import { ReadModels, type Row } from '@charter/read-models';
import { Injectable, type OnModuleInit } from '@nestjs/common';
import { Keeper } from './keeper.ts';
import { Records } from './records.ts';

const PAGE = 200;

/** Finds the events that make up one action's chain of authority. Policy proves them. */
@Injectable()
export class Receipts implements OnModuleInit {
  constructor(
    private readonly bus: Bus,
    private readonly journal: Journal,
    private readonly models: ReadModels,
    private readonly records: Records,
    private readonly keeper: Keeper,
  ) {}

  onModuleInit(): void {
    this.bus.handle(verbs.receipt, (request) => this.receipt(request));
  }

  private async receipt({ caller, input }: RequestOf<typeof verbs.receipt>): Promise<Receipt> {
    await this.keeper.current();
    const action = await this.records.visible(caller, input.id, await this.models.get('Action', input.id));
    const own = [action.revision, ...(action.endRevision === null ? [] : [action.endRevision])];
    // Under an approved request, the rule's id is the request's.
    const requested =
      action.rule && kindOf(action.rule) === 'req' ? [action.rule, asKind('apr', action.rule)] : [];
    const [grant, ...request] = await Promise.all(
      [action.grant, ...requested].map((id) => this.revisionOf(id)),
    );
    const claim =
      grant !== undefined && grant > action.revision ? await this.claimOf(action, grant) : undefined;
    const all = [...(await this.startsOf(action.session)), ...request, grant, claim, ...own];
    const revisions = [...new Set(all.filter((one) => one !== undefined))].sort((one, other) => one - other);
    return this.bus.call(prove, { action: action.id, revisions, shown: input.content ? own : [] });
  }

  private async revisionOf(node: string | null): Promise<number | undefined> {
    return (node === null ? undefined : (await this.models.get('Node', node))?.revision) ?? undefined;
  }

  private async startsOf(id: string | null): Promise<number[]> {
    const session = id === null ? undefined : await this.models.get('Session', id);
    return session ? [...(await this.startsOf(session.parent)), session.revision] : [];
  }

  /** An action that waited is claimed soon after its grant. If a claim was voided, the last one counts. */
  private async claimOf(
    { id, deadline, endRevision }: Row<'Action'>,
    granted: number,
  ): Promise<number | undefined> {
    if (deadline === null) return undefined;
    for (let from = granted; from < (endRevision ?? Infinity);) {
      const page = (await this.journal.store.read(sessionStreamOf(id), from, PAGE)).map(decode);
      const claim = page.findLast(
        ({ type, facts }) => type === 'action.authorised' && facts.id === id && facts.deadline === deadline,
      );
      if (claim || page.length === 0) return claim?.revision;
      from += page.length;
    }
    return undefined;
  }
}
