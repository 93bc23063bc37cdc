import { randomInt } from 'node:crypto';
import { lineage, type Control } from '@charter/authority';
import { Bus } from '@charter/bus';
import { attribute, learning, Problem, requireManager, verbs, type CallRequest } from '@charter/contracts';
import { Injectable, type OnModuleInit } from '@nestjs/common';
import { ControlLog } from './control-log.ts';
import { decideEnding, decideEnrolment } from './rules/experiments.ts';
import { asOfNow } from './rules/identity.ts';
import { Trees } from './trees.ts';

/** Enrols sessions in experiments, and ends experiments. */
@Injectable()
export class Experiments implements OnModuleInit {
  constructor(
    private readonly bus: Bus,
    private readonly control: ControlLog,
    private readonly trees: Trees,
  ) {}

  onModuleInit(): void {
    this.bus.handle(learning.endExperiment, async ({ id, why }) => {
      await this.control.change((control) => decideEnding(control, id, why));
      return null;
    });
    this.bus.handle(verbs.stopExperiment, async ({ caller, input: { id } }) => {
      await this.control.change((control) => {
        requireManager(asOfNow(control, caller), 'stop an experiment');
        if (control.experiments.get(id)?.workspace !== caller.workspace)
          throw new Problem('not-found', `No experiment ${id} is running. See \`charter experiment list\`.`);
        return decideEnding(control, id, 'stopped', attribute(caller));
      });
      return { id };
    });
  }

  /** Gives the control state to decide the call under. The control stream's revision keeps the sample in bounds. */
  async enrol(control: Control, request: CallRequest): Promise<Control> {
    const { session } = request.call;
    const candidate = await this.trees.read(session, ({ state }) => {
      const line = lineage(state, session);
      const [root, last] = [line[0], line.at(-1)];
      const workspace = state.root?.workspace;
      return root && last && workspace
        ? { workspace, root: root.id, rootAgent: root.agent, agent: last.agent }
        : undefined;
    });
    const coin = randomInt(2) === 0;
    if (!candidate || decideEnrolment(control, candidate, request, Date.now(), coin).length === 0)
      return control;
    return this.control.change((state, now) => decideEnrolment(state, candidate, request, now, coin));
  }
}
