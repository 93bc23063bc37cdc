import type { Notify } from '@charter/charter';
import { postJson, slackOutcome, type Outcome } from '@charter/connectors';
import { derivedFrom, Problem, type QueueItem } from '@charter/contracts';
import type { Secrets } from '@charter/vault';
import { Webhook } from 'standardwebhooks';
import { DELIVERY_TIMEOUT as timeout, type OutletName, type Posted } from '../rules/notices.ts';
import { asking, digest, settled, type Done, type Ending } from '../rules/slack-messages.ts';

/** Somewhere that people hear from Charter. Each call throws unless it was delivered. */
export interface Outlet {
  name: OutletName;
  raised(item: QueueItem): Promise<Posted>;
  settled(ending: Ending, message: Posted): Promise<unknown>;
  digest(items: Done, more: boolean, through: number): Promise<unknown>;
}

function resultOf(outcome: Outcome): unknown {
  if (outcome.outcome === 'done') return outcome.result;
  throw new Problem('upstream', outcome.reason);
}

export async function callSlack(
  slack: NonNullable<Notify['slack']>,
  secrets: Secrets,
  method: string,
  body: object,
): Promise<unknown> {
  const headers = { authorization: `Bearer ${await secrets.require(slack.secret)}` };
  const url = `${slack.url.replace(/\/$/, '')}/${method}`;
  return resultOf(
    slackOutcome(await postJson('Slack', url, { headers, timeout, body: JSON.stringify(body) })),
  );
}

function slackOutlet(slack: NonNullable<Notify['slack']>, secrets: Secrets): Outlet {
  const post = (channel: string, message: object): Promise<unknown> =>
    callSlack(slack, secrets, 'chat.postMessage', {
      channel,
      ...message,
      mrkdwn: false,
      unfurl_links: false,
      unfurl_media: false,
    });
  return {
    name: 'slack',
    async raised(item) {
      const posted = await post(item.channel ?? slack.channel, asking(item, process.env.CHARTER_PUBLIC_URL));
      const { channel, ts } = posted as NonNullable<Posted>;
      return { channel, ts };
    },
    settled: (ending, message) =>
      callSlack(slack, secrets, 'chat.update', { ...message, ...settled(ending) }).catch((error: Error) => {
        if (!/message_not_found|channel_not_found|is_archived/.test(error.message)) throw error;
      }),
    digest: (items, more) => post(slack.channel, digest(items, more)),
  };
}

function webhookOutlet(
  { url, secret }: NonNullable<Notify['webhook']>,
  secrets: Secrets,
  workspace: string,
): Outlet {
  /** A repeat has the same id, so the receiver can drop it. */
  async function send(type: string, about: unknown, data: object): Promise<undefined> {
    const key = await secrets.require(secret);
    const signer = key.startsWith('whsec_')
      ? new Webhook(key)
      : new Webhook(Buffer.from(key), { format: 'raw' });
    const [id, now] = [`msg_${derivedFrom(24, workspace, type, about)}`, new Date()];
    const body = JSON.stringify({ type, timestamp: now, workspace, data });
    const headers = {
      'webhook-id': id,
      'webhook-timestamp': String(Math.floor(now.getTime() / 1000)),
      'webhook-signature': signer.sign(id, now, body),
    };
    resultOf(await postJson('The webhook', url, { headers, body, timeout }));
  }
  return {
    name: 'webhook',
    raised: (item) => send('queue.raised', [item.id, item.at], item),
    settled: (ending) => send('queue.settled', ending, ending),
    digest: (items, more, through) => send('digest', through, { items, more }),
  };
}

export function outletsOf(workspace: string, { slack, webhook }: Notify, secrets: Secrets): Outlet[] {
  return [slack && slackOutlet(slack, secrets), webhook && webhookOutlet(webhook, secrets, workspace)].filter(
    (outlet) => !!outlet,
  );
}
