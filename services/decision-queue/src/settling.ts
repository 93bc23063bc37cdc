import { Bus } from '@charter/bus';
import {
  attribute,
  derivedFrom,
  mayDecide,
  newId,
  Problem,
  verbs,
  type Approvers,
  type OutputOf,
  type RequestOf,
  type SettleRequest,
} from '@charter/contracts';
import { Journal, recordOnce } from '@charter/event-log';
import { ReadModels, type Row } from '@charter/read-models';
import { Injectable, type OnModuleInit } from '@nestjs/common';
import { Graph } from './graph.ts';
import { Keeper } from './keeper.ts';
import { Queue } from './queue.ts';
import { Records } from './records.ts';
import { contentKeyOf } from './rules/remarks.ts';

const MOST_WAITING = 100;

type Question = OutputOf<typeof verbs.ask>;

export function notWaiting(id: string): Problem {
  return new Problem('conflict', `${id} is not waiting for a decision. \`charter queue\` lists what is.`);
}

/** Settles the queue items whose causes this service owns, and takes agents' questions and concerns. */
@Injectable()
export class Settling implements OnModuleInit {
  constructor(
    private readonly bus: Bus,
    private readonly journal: Journal,
    private readonly models: ReadModels,
    private readonly records: Records,
    private readonly keeper: Keeper,
    private readonly queue: Queue,
    private readonly graph: Graph,
  ) {}

  onModuleInit(): void {
    for (const kind of ['att', 'qst', 'cnc'])
      this.own(kind, (item, request) => this.acknowledge(item, request));
    this.bus.handle(verbs.ask, (request) => this.ask('question', request));
    this.bus.handle(verbs.concern, (request) => this.ask('concern', request));
    this.bus.handle(verbs.answer, (request) => this.answer(request));
  }

  /** `settle` runs only for an open item and someone who may decide it. It must check its own stream again. */
  own(kind: string, settle: (item: Row<'QueueItem'>, request: SettleRequest) => Promise<unknown>): void {
    this.queue.settleWith(kind, async (request) => {
      const { caller, id, approve } = request;
      await this.keeper.settled();
      const item = await this.models.get('QueueItem', id);
      if (item?.workspace !== caller.workspace) throw notWaiting(id);
      const { about } = item;
      const approvers = JSON.parse(item.approvers) as Approvers;
      if (!mayDecide(caller, approvers)) {
        const by = attribute(caller);
        const stream = `refusal-${derivedFrom(24, id, item.revision, by.actor)}`;
        await recordOnce(this.journal, stream, { type: 'settlement.refused', by, facts: { id, about } });
        throw new Problem(
          'forbidden',
          `Only a person who is one of these may decide this: ${approvers.flat().join(', ')}.`,
        );
      }
      await settle(item, request);
      return { id, about, state: approve ? 'approved' : 'rejected' };
    });
  }

  private async acknowledge(
    item: Row<'QueueItem'>,
    { caller, approve, reason }: SettleRequest,
  ): Promise<void> {
    const { id, about, stream, revision } = item;
    const by = attribute(caller);
    const first = await recordOnce(
      this.journal,
      `settled-${derivedFrom(24, id, stream, revision)}`,
      {
        type: 'attention.settled',
        by,
        facts: { id, about, approved: approve, stream, revision },
        content: reason === undefined ? undefined : { reason },
      },
      contentKeyOf(about),
    );
    if (!first) throw notWaiting(id);
  }

  private async ask(
    kind: 'question' | 'concern',
    { caller, input }: RequestOf<typeof verbs.ask>,
  ): Promise<Question> {
    const { text: reason, basedOn: causes } = input;
    await this.graph.checkCited(caller, causes ?? []);
    if (
      (await this.models.prisma.question.count({ where: { session: caller.session, state: 'waiting' } })) >=
      MOST_WAITING
    )
      throw new Problem(
        'too-many',
        `${MOST_WAITING} questions from this session await a person. Wait for those.`,
      );
    const id = newId(kind === 'question' ? 'qst' : 'cnc');
    const facts = { id, kind, agent: caller.agent };
    await recordOnce(this.journal, `question-${id}`, {
      type: 'attention.asked',
      by: attribute(caller),
      causes,
      facts,
      content: { reason },
    });
    return { id, state: 'waiting' };
  }

  private async answer({ caller, input: { id, wait } }: RequestOf<typeof verbs.answer>): Promise<Question> {
    await this.keeper.current();
    const look = async (): Promise<Row<'Question'>> =>
      this.records.visible(caller, id, await this.models.get('Question', id));
    const { state, by, stream } = await this.records.until(wait, look, (row) => row.state !== 'waiting');
    const entry = stream === null ? undefined : await this.journal.entry<'attention.settled'>(stream, 0);
    return { id, state: state as Question['state'], answer: entry?.content?.reason, by: by ?? undefined };
  }
}
