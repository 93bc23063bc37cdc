import { verbs, type ActionView, type RequestOf } from '@charter/contracts';
import { parsePermission } from '@charter/permissions';
import { Injectable, type OnModuleInit } from '@nestjs/common';
import { Dispatcher, type Visit } from '../edge/dispatcher.ts';
import { describeScreening } from '../rules/screening.ts';
import { Executor } from './executor.ts';

const RESULT = 'Allowed. The harness, not Charter, runs this tool, so its outcome is not recorded.';

/** Judges and records a harness's own tool call as one action. To send it is only to say yes. */
@Injectable()
export class Screener implements OnModuleInit {
  constructor(
    private readonly dispatcher: Dispatcher,
    private readonly executor: Executor,
  ) {}

  onModuleInit(): void {
    this.dispatcher.handle(verbs.screen, (request, visit) => this.screen(request, visit));
  }

  private screen({ caller, input }: RequestOf<typeof verbs.screen>, visit: Visit): Promise<ActionView> {
    const { call, args } = describeScreening(input);
    call.harness?.also.forEach(parsePermission);
    return this.executor.act(
      { caller, input: { action: call.action, args } },
      { ...visit, joinsRepeats: true },
      (id) => ({
        workspace: caller.workspace,
        call: { ...call, id, session: caller.session },
        args,
        timeout: 1_000,
        prepared: { send: async () => ({ outcome: 'done', result: RESULT }) },
      }),
    );
  }
}
