import { readFile } from 'node:fs/promises';
import { createClient } from '@charter/client';

const ADVICE = 'For a link that signs you in to the console, run `charter console`.';

/** The link signs in whoever opens it as the owner, so it is shown at a terminal and never written to a log. */
export async function consoleLine(url: string, tokenFile: string): Promise<string> {
  if (!process.stdout.isTTY) return ADVICE;
  try {
    const token = (await readFile(tokenFile, 'utf8')).trim();
    const link = await createClient({ url, token }).console();
    return `Open the console with this link, which works once, for ten minutes:\n\n  ${link.url}`;
  } catch {
    // The owner's token may have been moved away or revoked.
    return ADVICE;
  }
}
