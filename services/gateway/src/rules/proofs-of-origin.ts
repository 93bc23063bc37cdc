import { createHmac, hash, timingSafeEqual } from 'node:crypto';
import type { SignalSource } from '@charter/charter';
import { Problem } from '@charter/contracts';

/** A delivery as it arrived, over HTTP or NATS. Header names are in lower case. */
export interface Arrival {
  headers: Record<string, string | undefined>;
  body: Uint8Array;
}

export type Hook = Exclude<SignalSource, { kind: 'schedule' }>;

const SLACK_TOLERANCE = 5 * 60_000;

const PROOF_HEADER: Record<Hook['kind'], string> = {
  github: 'x-hub-signature-256',
  slack: 'x-slack-signature',
  cloudevents: 'authorization',
};

export function proofIn({ kind }: Hook, headers: Arrival['headers']): string {
  const proof = headers[PROOF_HEADER[kind]];
  if (proof) return proof;
  throw new Problem(
    'unauthenticated',
    `The delivery has no ${PROOF_HEADER[kind]} header. Give the sender this source's secret.`,
  );
}

function expectedProof({ kind }: Hook, secret: string, { headers, body }: Arrival, now: number): string {
  const mac = createHmac('sha256', secret);
  switch (kind) {
    case 'github':
      return `sha256=${mac.update(body).digest('hex')}`;
    case 'cloudevents':
      return `Bearer ${secret}`;
    case 'slack': {
      const sent = headers['x-slack-request-timestamp'];
      if (!(Math.abs(now - Number(sent) * 1000) <= SLACK_TOLERANCE))
        throw new Problem('unauthenticated', "The delivery's timestamp is more than five minutes off.");
      return `v0=${mac.update(`v0:${sent}:`).update(body).digest('hex')}`;
    }
  }
}

/** Works on the raw bytes, so nothing from a stranger is ever parsed. */
export function checkOrigin(source: Hook, secret: string, arrival: Arrival, now: number): void {
  const given = proofIn(source, arrival.headers).replace(/^bearer +/i, 'Bearer ');
  const expected = expectedProof(source, secret, arrival, now);
  if (timingSafeEqual(hash('sha256', given, 'buffer'), hash('sha256', expected, 'buffer'))) return;
  throw new Problem(
    'unauthenticated',
    `The ${PROOF_HEADER[source.kind]} header is wrong. The sender and this source must have the same secret.`,
  );
}
