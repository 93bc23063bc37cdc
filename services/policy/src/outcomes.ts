import { stalenessOf, type Tree } from '@charter/authority';
import { Bus } from '@charter/bus';
import { policy, verbs, type Draft, type OpenState } from '@charter/contracts';
import { Lifecycle } from '@charter/hosting';
import { Injectable, type OnModuleInit } from '@nestjs/common';
import { ControlLog } from './control-log.ts';
import { lapsed } from './rules/approvals.ts';
import { asOfNow } from './rules/identity.ts';
import { decideLapses, outdatedActions } from './rules/lapses.ts';
import { decideDelivery, decideFinish, decideResolution, isOutdated } from './rules/outcomes.ts';
import { checkVisible } from './rules/sessions.ts';
import { Trees } from './trees.ts';

/** Records how open things end: by the gateway's report, by a person, or by running out. */
@Injectable()
export class Outcomes implements OnModuleInit {
  constructor(
    private readonly bus: Bus,
    private readonly control: ControlLog,
    private readonly trees: Trees,
    private readonly lifecycle: Lifecycle,
  ) {}

  onModuleInit(): void {
    const { bus } = this;
    bus.handle(policy.finish, (finish) =>
      this.trees.run(finish.id, (turn) => {
        if (isOutdated(turn.state, finish)) return false;
        turn.record(decideFinish(turn.state, finish));
        return true;
      }),
    );
    bus.handle(policy.delivered, ({ id }) => this.record(id, (tree) => decideDelivery(tree, id)));
    bus.handle(policy.abandon, ({ id, reason }) =>
      this.record(id, (tree) =>
        tree.actions.get(id)?.state === 'approved' ? [lapsed({ tree }, id, reason)] : [],
      ),
    );
    bus.handle(policy.openAction, ({ id }) => this.openState(id));
    bus.handle(verbs.resolve, async ({ caller, input }) => {
      const person = asOfNow(await this.control.current(), caller);
      await this.record(input.id, (tree) => {
        checkVisible(tree, person, input.id);
        return decideResolution(tree, person, input);
      });
      return { id: input.id, state: input.done ? ('done' as const) : ('failed' as const) };
    });
    bus.handle(policy.sweep, ({ id }) => this.sweep(id));
  }

  private record(id: string, decide: (tree: Tree) => Draft[]): Promise<null> {
    return this.trees.run(id, (turn) => {
      turn.record(decide(turn.state));
      return null;
    });
  }

  private async openState(id: string): Promise<OpenState | null> {
    const action = await this.trees.read(id, ({ state: tree }) => ({ ...tree.actions.get(id) }));
    const { state, revision = 0, claim } = action;
    const sent = claim && { at: claim.at, stands: claim.control === (await this.control.current()).revision };
    return state ? { state, revision, sent } : null;
  }

  private sweep(id: string): Promise<null> {
    return this.trees.decide(id, async (turn, setting) => {
      if (!turn.state.root) return null;
      turn.record(decideLapses(setting, this.lifecycle.soleSince));
      for (const action of outdatedActions(setting)) {
        const staleness = stalenessOf(setting, action, await this.trees.argumentsOf(action));
        if (staleness) turn.record([lapsed(setting, action.call.id, staleness)]);
      }
      return null;
    });
  }
}
