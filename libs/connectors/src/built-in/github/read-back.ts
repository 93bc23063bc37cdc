import type { Args, Attempt, Outcome } from '../../connector.ts';
import type { Repository } from './api.ts';

const CLOCK_SKEW = 300_000;

/** GitHub has no idempotency keys. This comment, which it does not display, lets us find our own writing again. */
export function markOf({ id }: Attempt): string {
  return `<!-- charter:${id} -->`;
}

/** Looks for proof that an action with an unknown outcome was done. */
export async function readBack(
  repository: Repository,
  action: string,
  { pr, sha }: Args,
  attempt: Attempt & { sentAt: number },
): Promise<Outcome | undefined> {
  if (action === 'merge') {
    const pull = await repository.pullRequest(pr);
    if (!pull.merged || pull.head.sha !== sha) return undefined;
    return { outcome: 'done', result: { merged: true, sha: pull.merge_commit_sha } };
  }
  const since = `since=${new Date(attempt.sentAt - CLOCK_SKEW).toISOString().slice(0, 19)}Z`;
  const path =
    action === 'review'
      ? `/pulls/${pr}/reviews`
      : action === 'comment'
        ? `/issues/${pr}/comments?${since}`
        : `/issues?state=all&${since}`;
  const written = await repository.list<{ body?: string | null }>(path, 'what was written');
  const result = written.find(({ body }) => body?.trimEnd().endsWith(markOf(attempt)));
  return result && { outcome: 'done', result };
}
