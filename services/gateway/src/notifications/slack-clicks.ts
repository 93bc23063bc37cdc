import { Bus } from '@charter/bus';
import { own } from '@charter/charter';
import { escapeForSlack } from '@charter/connectors';
import { policy, Problem, verbs, type MemberCaller } from '@charter/contracts';
import { logger } from '@charter/telemetry';
import { Secrets } from '@charter/vault';
import { Injectable, type OnModuleInit } from '@nestjs/common';
import { HttpAdapterHost } from '@nestjs/core';
import type { FastifyInstance } from 'fastify';
import { z } from 'zod';
import { Charters } from '../catalogue/charters.ts';
import { Admission, HOOKS } from '../edge/admission.ts';
import { Dispatcher } from '../edge/dispatcher.ts';
import { checkOrigin, type Arrival } from '../rules/proofs-of-origin.ts';
import { callSlack } from './outlets.ts';

const interaction = z.object({
  type: z.literal('block_actions'),
  user: z.object({ id: z.string() }),
  channel: z.object({ id: z.string() }).optional(),
  actions: z.tuple([
    z.object({ action_id: z.enum(['approve', 'reject']), value: verbs.approve.input.shape.id }),
  ]),
});
type Click = z.output<typeof interaction>;

/** Slack also reports clicks on links, and whatever else the app has been given. */
function clickIn(body: Uint8Array): Click | undefined {
  const payload = new URLSearchParams(Buffer.from(body).toString()).get('payload');
  try {
    return interaction.safeParse(JSON.parse(payload ?? '')).data;
  } catch {
    throw new Problem('invalid', 'The body must be a form whose `payload` is JSON.');
  }
}

/** Takes Approve and Reject from Slack. The signature vouches for the user's id, and the charter names the member. */
@Injectable()
export class SlackClicks implements OnModuleInit {
  constructor(
    private readonly host: HttpAdapterHost,
    private readonly bus: Bus,
    private readonly charters: Charters,
    private readonly dispatcher: Dispatcher,
    private readonly secrets: Secrets,
    private readonly admission: Admission,
  ) {}

  onModuleInit(): void {
    void this.host.httpAdapter.getInstance<FastifyInstance>().register((slack, _, done) => {
      slack.removeAllContentTypeParsers();
      slack.addContentTypeParser('*', { parseAs: 'buffer' }, (_request, body, parsed) => parsed(null, body));
      slack.post<{ Params: { workspace: string }; Body?: Buffer }>(
        '/hooks/:workspace/slack/interactions',
        { preParsing: this.admission.meter(() => HOOKS) },
        ({ params, headers, body }) =>
          this.receive(params.workspace, {
            headers: headers as Arrival['headers'],
            body: body ?? Buffer.alloc(0),
          }),
      );
      done();
    });
  }

  /** Slack shows any status but 200 as a fault of the app, so a refusal goes to the person as a private message. */
  private async receive(workspace: string, arrival: Arrival): Promise<object> {
    const slack = own((await this.charters.refresh()).charter.workspaces, workspace)?.notify?.slack;
    if (!slack) throw new Problem('not-found', 'No workspace of that name has notify.slack.');
    const { signing_secret: secret } = slack;
    checkOrigin({ kind: 'slack', secret }, await this.secrets.require(secret), arrival, Date.now());
    const click = clickIn(arrival.body);
    if (!click) return {};

    const answer = await this.decide(workspace, click).catch((error: unknown) => ({
      state: 'refused',
      note: this.dispatcher.explain(error).message,
    }));
    if (answer.note && click.channel) {
      const message = { channel: click.channel.id, user: click.user.id, text: escapeForSlack(answer.note) };
      callSlack(slack, this.secrets, 'chat.postEphemeral', message).catch((err: unknown) =>
        logger.warn({ err, workspace }, 'A Slack user could not be told what came of their click'),
      );
    }
    return answer;
  }

  private async decide(
    workspace: string,
    { user, actions: [{ action_id, value }] }: Click,
  ): Promise<{ state: string; note?: string }> {
    const { caller } = await this.bus.call(policy.identify, {
      credential: { kind: 'slack', user: user.id },
      workspace,
    });
    const { state } = await this.bus.call(verbs[action_id], {
      caller: caller as MemberCaller,
      input: { id: value },
    });
    return {
      state,
      note: state === 'counted' ? 'Your approval is counted. Someone else must approve too.' : undefined,
    };
  }
}
