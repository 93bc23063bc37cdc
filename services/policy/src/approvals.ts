import { Bus } from '@charter/bus';
import {
  asKind,
  kindOf,
  newIdUnder,
  policy,
  Problem,
  verbs,
  type Settlement,
  type SettleRequest,
} from '@charter/contracts';
import { Injectable, type OnModuleInit } from '@nestjs/common';
import { ControlLog } from './control-log.ts';
import { decideRequest, decideSettlement } from './rules/approvals.ts';
import type { Decided } from './rules/calls.ts';
import { asOfNow } from './rules/identity.ts';
import { decideToolReport } from './rules/proposals.ts';
import { checkVisible } from './rules/sessions.ts';
import { Reviews } from './reviews.ts';
import { Trees } from './trees.ts';

/** A refusal is thrown only now, so that whatever it had to record is kept. */
function settlementOf(
  { id, approve }: SettleRequest,
  { drafts, reply: about }: Decided<string | Problem>,
): Settlement {
  if (about instanceof Problem) throw about;
  const counted = drafts.some(({ type }) => type === 'approval.counted');
  return { id, about, state: counted ? 'counted' : approve ? 'approved' : 'rejected' };
}

/** Takes what needs a person's decision, and the decisions. */
@Injectable()
export class Approvals implements OnModuleInit {
  constructor(
    private readonly bus: Bus,
    private readonly control: ControlLog,
    private readonly trees: Trees,
    private readonly reviews: Reviews,
  ) {}

  onModuleInit(): void {
    this.bus.handle(
      verbs.request,
      ({ caller: { session, agent }, input: { permission, reason, timeout } }) => {
        const lasts = timeout === undefined ? undefined : Math.ceil(timeout * 1000);
        const request = { id: newIdUnder(session, 'req'), session, agent, permission, reason, lasts };
        return this.trees.decide(session, (turn, setting) => {
          const { drafts, reply } = decideRequest(setting, request);
          turn.record(drafts);
          return { approval: reply };
        });
      },
    );

    this.bus.handle(policy.settle, (request) =>
      kindOf(request.id) === 'prp' ? this.reviews.settle(request) : this.settleApproval(request),
    );

    this.bus.handle(policy.reportTools, async (report) => {
      const control = await this.control.change((state) => decideToolReport(state, report));
      return control.pins.get(report.server) ?? {};
    });
  }

  private settleApproval(request: SettleRequest): Promise<Settlement> {
    return this.trees.decide(request.id, async (turn, setting) => {
      const caller = asOfNow(setting.control, request.caller);
      checkVisible(turn.state, caller, request.id);
      const action = turn.state.actions.get(asKind('act', request.id));
      if (action?.state === 'unknown') {
        throw new Problem(
          'conflict',
          `Its outcome is unknown. Check, then run \`charter resolve ${action.call.id}\` with --done or --not-done.`,
        );
      }
      const args = action?.state === 'pending' ? await this.trees.argumentsOf(action) : undefined;
      const { drafts, reply } = decideSettlement(setting, { ...request, caller }, args);
      turn.record(drafts);
      return settlementOf(request, { drafts, reply });
    });
  }
}
