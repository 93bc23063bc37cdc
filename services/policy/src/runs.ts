import { Bus } from '@charter/bus';
import { hashToken, newSessionToken, running } from '@charter/contracts';
import { Injectable, type OnModuleInit } from '@nestjs/common';
import { ControlLog } from './control-log.ts';
import { decideAdmission, runStandingOf } from './rules/runs.ts';
import { Trees } from './trees.ts';

/** Gives runs their tokens. A run keeps its token in memory only, and asks for another when it resumes. */
@Injectable()
export class Runs implements OnModuleInit {
  constructor(
    private readonly bus: Bus,
    private readonly control: ControlLog,
    private readonly trees: Trees,
  ) {}

  onModuleInit(): void {
    this.bus.handle(running.standing, async ({ session, on }) => {
      const control = await this.control.current();
      return this.trees.read(session, ({ state: tree, now }) =>
        runStandingOf({ tree, control, now }, session, on),
      );
    });
    this.bus.handle(running.admit, ({ session }) => {
      const token = newSessionToken(session);
      return this.trees.decide(session, (turn, setting) => {
        const drafts = decideAdmission(setting, session, hashToken(token));
        turn.record(drafts);
        return drafts.length > 0 ? token : null;
      });
    });
  }
}
