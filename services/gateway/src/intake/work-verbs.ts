import { Bus } from '@charter/bus';
import { Problem, signalStreamOf, verbs, working, type OutputOf, type RequestOf } from '@charter/contracts';
import { Journal } from '@charter/event-log';
import { Injectable, type OnModuleInit } from '@nestjs/common';
import { Dispatcher } from '../edge/dispatcher.ts';

/** Hands a caller their work: the session for it, and the body of the signal behind it. */
@Injectable()
export class WorkVerbs implements OnModuleInit {
  constructor(
    private readonly bus: Bus,
    private readonly journal: Journal,
    private readonly dispatcher: Dispatcher,
  ) {}

  onModuleInit(): void {
    this.dispatcher.handle(verbs.spawn, (request) => this.spawn(request));
    this.dispatcher.handle(verbs.signal, (request) => this.signal(request));
  }

  private spawn({ caller, input }: RequestOf<typeof verbs.spawn>): Promise<OutputOf<typeof verbs.spawn>> {
    const { work, agent, task, run, permissions, budget, timeout } = input;
    if (work === undefined) return this.bus.call(verbs.spawn, { caller, input });
    if (caller.kind === 'session')
      throw new Problem('forbidden', 'A session cannot take up other work. Its children share its own.');
    if ((permissions ?? budget ?? timeout) !== undefined) {
      throw new Problem(
        'invalid',
        'Work takes its permissions, budget and time-out from the charter. Leave those out.',
      );
    }
    return this.bus.call(working.take, {
      workspace: caller.workspace,
      work,
      taker: { caller, agent, task, run },
    });
  }

  private async signal({
    caller,
    input: { id },
  }: RequestOf<typeof verbs.signal>): Promise<OutputOf<typeof verbs.signal>> {
    const stream = signalStreamOf(id);
    const status = caller.kind === 'session' && (await this.bus.call(verbs.status, { caller, input: {} }));
    const allowed = !status || status.work?.evidence.some((evidence) => evidence.id === id);
    const exists = allowed && (await this.journal.store.read(stream, 0, 1)).length > 0;
    const entry = exists ? await this.journal.entry<'signal.received'>(stream, 0) : undefined;
    if (entry?.event.workspace !== caller.workspace)
      throw new Problem(
        'not-found',
        `There is no ${id} that you can see in the workspace ${caller.workspace}.`,
      );
    const { type, subject, delivery, version } = entry.event.facts;
    return {
      id,
      type,
      subject,
      delivery,
      version,
      at: new Date(entry.event.at).toISOString(),
      ...entry.content,
    };
  }
}
