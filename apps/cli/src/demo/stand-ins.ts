import { createHmac, randomBytes, randomUUID } from 'node:crypto';
import { startGitHub, type GitHub, type Pull } from '../../../../libs/connectors/testing/github.ts';
import { startLoopback } from '../../../../libs/connectors/testing/loopback.ts';

export const REPO = 'acme/api';

/** All that the scripted model ever says. */
export const ANALYSIS = {
  rootCause: 'It was merged into the release branch, so it never ran in staging.',
  transient: false,
  heuristic: {
    text: 'When a pull request targets the release branch, never merge it, because it skips staging.',
    match: 'action == "github:merge" && observed.base == "release"',
    effect: 'deny',
  },
};

export interface StandIns {
  github: GitHub;
  modelUrl: string;
  /** As the variables that Charter reads them from. */
  secrets: Record<string, string>;
  /** Opens a pull request, and sends Charter the signed webhook. Gives the id of the signal. */
  openPull(charterUrl: string, number: number, pull: Partial<Pull>): Promise<string>;
}

/** GitHub and a model, as servers on loopback. Charter calls them as it would the real ones. */
export async function startStandIns(cleanUp: AsyncDisposableStack): Promise<StandIns> {
  const [token, hookSecret] = [randomBytes(16).toString('hex'), randomBytes(16).toString('hex')];
  const github = await startGitHub({ token });
  cleanUp.defer(github.close);
  const message = { role: 'assistant', content: JSON.stringify(ANALYSIS) };
  const model = await startLoopback(() => ({
    body: { choices: [{ index: 0, message, finish_reason: 'stop' }] },
  }));
  cleanUp.defer(model.close);

  async function openPull(charterUrl: string, number: number, given: Partial<Pull>): Promise<string> {
    const { title, head, base } = github.addPull(REPO, number, given);
    const pull_request = { number, title, head: { sha: head }, base: { ref: base } };
    const body = JSON.stringify({ action: 'opened', number, repository: { full_name: REPO }, pull_request });
    const headers = {
      'content-type': 'application/json',
      'x-github-event': 'pull_request',
      'x-github-delivery': randomUUID(),
      'x-hub-signature-256': `sha256=${createHmac('sha256', hookSecret).update(body).digest('hex')}`,
    };
    const reply = await fetch(`${charterUrl}/hooks/engineering/github`, { method: 'POST', headers, body });
    if (!reply.ok) throw new Error(`The webhook was refused: ${await reply.text()}`);
    return ((await reply.json()) as { id: string }).id;
  }

  const secrets = { CHARTER_SECRET_GITHUB_TOKEN: token, CHARTER_SECRET_GITHUB_WEBHOOK: hookSecret };
  return { github, modelUrl: `${model.url}/v1`, secrets, openPull };
}
