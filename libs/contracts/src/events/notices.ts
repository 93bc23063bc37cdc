/** One thing that one outlet is told: a queue item, or a digest. */
interface About {
  outlet: 'slack' | 'webhook';
  item: string;
}

/** What has been said outside, in one stream for each workspace. The gateway is its only writer. */
export interface NoticeFacts {
  /** One replica has until then to send it, or to say that it is settled. */
  'notice.claimed': About & { until: number };
  /** `message` is where Slack put it. */
  'notice.sent': About & { message?: { channel: string; ts: string } };
  /** `through` is the end of the period that a digest covered. */
  'notice.closed': About & { through?: number };
}

export const NOTICE_VERSIONS: Record<keyof NoticeFacts, number> = {
  'notice.claimed': 1,
  'notice.sent': 1,
  'notice.closed': 1,
};
