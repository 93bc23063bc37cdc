import { Bus } from '@charter/bus';
import { asKind, kindOf, Problem, trust, verbs, type OutputOf, type RequestOf } from '@charter/contracts';
import { Injectable, type OnModuleInit } from '@nestjs/common';
import { ControlLog } from './control-log.ts';
import { Reviews } from './reviews.ts';
import { alreadySettled } from './rules/approvals.ts';
import { asOfNow } from './rules/identity.ts';
import { checkVisible } from './rules/sessions.ts';
import { alwaysAllowing, decideDistrust } from './rules/trust.ts';
import { Trees } from './trees.ts';

/** Records demotions, and turns a waiting call into a proposal. */
@Injectable()
export class Ladder implements OnModuleInit {
  constructor(
    private readonly bus: Bus,
    private readonly control: ControlLog,
    private readonly trees: Trees,
    private readonly reviews: Reviews,
  ) {}

  onModuleInit(): void {
    this.bus.handle(trust.distrust, async (distrust) => {
      await this.control.change((control) => decideDistrust(control, distrust));
      return null;
    });
    this.bus.handle(verbs.always, (request) => this.always(request));
  }

  private async always({
    caller,
    input: { id },
  }: RequestOf<typeof verbs.always>): Promise<OutputOf<typeof verbs.always>> {
    if (kindOf(id) !== 'apr') throw new Problem('invalid', `${id} is not a call that waits for approval.`);
    const control = await this.control.current();
    const { request, promotion } = await this.trees.read(id, async ({ state: tree, now }) => {
      checkVisible(tree, caller, id);
      if (tree.requests.has(asKind('req', id)))
        throw new Problem(
          'invalid',
          `${id} is a request, not a call. To make it last, add a rule to charter.yaml.`,
        );
      const action = tree.actions.get(asKind('act', id));
      const args = action?.state === 'pending' && (await this.trees.argumentsOf(action));
      if (!args) throw alreadySettled(id);
      return alwaysAllowing({ tree, control, now }, asOfNow(control, caller), action, args);
    });
    const made = await this.reviews.propose(request);
    if (made.state === 'declined' || made.state === 'accepted')
      throw new Problem('conflict', `The same was proposed as ${made.id}, which was ${made.state}.`);
    return { id: made.id, agent: promotion.agent, permission: promotion.pattern };
  }
}
