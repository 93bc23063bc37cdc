import { Bus } from '@charter/bus';
import { judgment } from '@charter/contracts';
import { Injectable, type OnModuleInit } from '@nestjs/common';
import { allowanceOf, decideCharge, decideRuling } from './rules/challenges.ts';
import { Trees } from './trees.ts';

/** Takes the dialectic's rulings, and its bills. */
@Injectable()
export class Rulings implements OnModuleInit {
  constructor(
    private readonly bus: Bus,
    private readonly trees: Trees,
  ) {}

  onModuleInit(): void {
    this.bus.handle(judgment.rule, (ruling) =>
      this.trees.decide(ruling.id, async (turn, setting) => {
        const action = turn.state.actions.get(ruling.id);
        if (action?.challenge)
          turn.record(decideRuling(setting, ruling, await this.trees.argumentsOf(action)));
        return null;
      }),
    );

    this.bus.handle(judgment.spend, ({ session, charges }) =>
      this.trees.decide(session, async (turn, setting) => {
        for (const { id, cost } of charges) {
          if (!(await turn.closed(id))) turn.record(decideCharge(setting, session, id, cost));
        }
        return allowanceOf(setting, session);
      }),
    );
  }
}
