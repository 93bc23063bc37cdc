import { z } from 'zod';
import { name, text } from './values.ts';

const secret = name.describe('The name of a secret, never its value');
const url = z.url({ protocol: /^https?$/, error: 'must be an http or https URL' });

export const notify = z
  .strictObject({
    slack: z
      .strictObject({
        channel: text.describe('Where items go, unless their rule names a channel'),
        secret: secret.describe("The name of the secret that holds the app's bot token"),
        signing_secret: secret.describe("The name of the secret that holds the app's signing secret"),
        url: url.default('https://slack.com/api'),
      })
      .optional(),
    webhook: z.strictObject({ url, secret }).optional().describe('Signed as Standard Webhooks specifies'),
    digest: z
      .strictObject({ cron: text.default('0 9 * * *'), timezone: text.default('UTC') })
      .prefault({})
      .describe('When to send the list of what was done unasked'),
  })
  .optional()
  .describe("Where the workspace's queue items and digests are sent");

export type Notify = NonNullable<z.output<typeof notify>>;

export function notifySecrets({ slack, webhook }: Partial<Notify> = {}): string[] {
  return [slack?.secret, slack?.signing_secret, webhook?.secret].filter((each) => each !== undefined);
}
