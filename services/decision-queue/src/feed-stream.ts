import type { NatsAccess } from '@charter/bus';
import type { Event } from '@charter/contracts';
import { jetstream, JetStreamApiCodes, JetStreamApiError, type JetStreamClient } from '@nats-io/jetstream';
import { headers, nanos } from '@nats-io/transport-node';
import { cloudEventOf, FEED_SUBJECTS, subjectOf } from './rules/cloud-event.ts';

const STREAM = {
  name: 'CHARTER_EVENTS',
  subjects: [FEED_SUBJECTS],
  max_age: nanos(7 * 24 * 3_600_000),
  max_bytes: 1024 ** 3,
};

/** The JetStream stream that holds the feed. It is made when missing, and an operator's changes to it stand. */
export class FeedStream {
  private readonly client: JetStreamClient;
  private exists = false;

  constructor({ connection, jetStreamPrefix }: NatsAccess) {
    this.client = jetstream(connection, { apiPrefix: jetStreamPrefix });
  }

  /** Every replica publishes every event, and JetStream drops the repeats by their id. */
  async publish(event: Event): Promise<void> {
    try {
      if (!this.exists) await this.ensure();
      const head = headers();
      head.set('Content-Type', 'application/cloudevents+json');
      const body = JSON.stringify(cloudEventOf(event));
      await this.client.publish(subjectOf(event), body, { msgID: event.id, headers: head });
    } catch (error) {
      // NATS may have come back without its files.
      this.exists = false;
      throw error;
    }
  }

  private async ensure(): Promise<void> {
    const { streams } = await this.client.jetstreamManager();
    await streams.info(STREAM.name).catch((error: unknown) => {
      if (error instanceof JetStreamApiError && error.code === JetStreamApiCodes.StreamNotFound)
        return streams.add(STREAM);
      throw error;
    });
    this.exists = true;
  }
}
