import { Bus } from '@charter/bus';
import { hashToken, newRootSessionId, newSessionToken, working } from '@charter/contracts';
import { Injectable, type OnModuleInit } from '@nestjs/common';
import { ControlLog } from './control-log.ts';
import { decideLapses } from './rules/lapses.ts';
import { decideBreak, decideRestoral, decideStop, decideWorkSession } from './rules/work.ts';
import { Trees } from './trees.ts';

/** Gives work its sessions, and keeps track of the assumptions that authority rests on. */
@Injectable()
export class Work implements OnModuleInit {
  constructor(
    private readonly bus: Bus,
    private readonly control: ControlLog,
    private readonly trees: Trees,
  ) {}

  onModuleInit(): void {
    const { bus } = this;
    bus.handle(working.start, (request) => {
      const id = newRootSessionId();
      const token = newSessionToken(id);
      return this.trees.decide(id, (turn, { tree, control, now }) => {
        const started = decideWorkSession(tree, control, request, { id, tokenHash: hashToken(token) }, now);
        turn.record([started]);
        const { expiresAt, authority } = started.facts;
        return { id, token, expires: new Date(expiresAt).toISOString(), authority };
      });
    });
    bus.handle(working.stop, ({ session, why }) =>
      this.trees.decide(session, (turn, setting) => {
        const drafts = decideStop(turn.state, why);
        turn.record(drafts);
        if (drafts.length > 0) turn.record(decideLapses(setting));
        return null;
      }),
    );
    bus.handle(working.breakAssumption, async (episode) => {
      await this.control.change((control) => decideBreak(control, episode));
      return null;
    });
    bus.handle(working.restoreAssumption, async ({ caller, ...episode }) => {
      await this.control.change((control) => decideRestoral(control, caller, episode));
      return null;
    });
  }
}
