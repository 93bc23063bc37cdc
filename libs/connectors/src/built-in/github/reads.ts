import { isUtf8 } from 'node:buffer';
import { LIMITS } from '@charter/contracts';
import type { Args, Attempt, Outcome } from '../../connector.ts';
import { fillPermission } from '../../definitions/template.ts';
import type { Repository } from './api.ts';

interface ChangedFile {
  filename: string;
  previous_filename?: string;
  status: string;
  additions: number;
  deletions: number;
  patch?: string;
}

/** The permissions that read-file would need, or nothing if a name cannot be put in one. */
function permissionsFor(integration: string, repo: unknown, file: ChangedFile): string[] | undefined {
  try {
    return [file.filename, file.previous_filename ?? []]
      .flat()
      .map((path) => fillPermission(`${integration}:read:{+repo}/{+path}`, { repo, path }));
  } catch {
    return undefined;
  }
}

async function screened(
  integration: string,
  repo: unknown,
  files: ChangedFile[],
  attempt: Attempt,
): Promise<unknown[]> {
  const needs = files.map((file) => permissionsFor(integration, repo, file));
  const asked = needs.flatMap((permissions) => permissions ?? []);
  const answers = asked.length > 0 ? await attempt.forbidden(asked) : [];
  const allowed = new Set(asked.filter((_, at) => answers[at] === false));
  let room: number = LIMITS.upstreamReplyBytes;
  return files.map(({ filename, previous_filename, status, additions, deletions, patch }, at) => {
    const summary = {
      filename,
      ...(previous_filename && { previous_filename }),
      status,
      additions,
      deletions,
    };
    if (!needs[at]?.every((permission) => allowed.has(permission)))
      return { ...summary, withheld: 'This session may not read this file.' };
    room -= Buffer.byteLength(patch ?? '');
    return room < 0
      ? { ...summary, withheld: 'The diff is too large to show whole.' }
      : { ...summary, patch };
  });
}

async function checksOf(repository: Repository, sha: string): Promise<unknown> {
  try {
    const [runs, statuses] = await Promise.all([
      repository.list<Args>(`/commits/${sha}/check-runs`, 'the checks', 'check_runs'),
      repository.list<Args>(`/commits/${sha}/status`, 'the commit statuses', 'statuses'),
    ]);
    const checks = [
      ...runs.map(({ name, status, conclusion }) => ({ name, state: conclusion ?? status })),
      ...statuses.map(({ context, state }) => ({ name: context, state })),
    ];
    return { checks };
  } catch (error) {
    // Many tokens may read code but not checks. No list at all is safer than one that looks clean.
    return { checksUnavailable: (error as Error).message };
  }
}

export async function readPullRequest(
  integration: string,
  repository: Repository,
  { repo, pr }: Args,
  attempt: Attempt,
): Promise<Outcome> {
  const pull = await repository.pullRequest(pr);
  const [files, checks] = await Promise.all([
    repository.list<ChangedFile>(`/pulls/${pr}/files`, 'the changed files'),
    checksOf(repository, pull.head.sha),
  ]);
  const { number, title, body, state, draft, merged, mergeable, html_url, changed_files } = pull;
  const result = {
    ...{ number, title, body, state, draft, merged, mergeable, html_url, changed_files },
    author: pull.user?.login,
    head: { ref: pull.head.ref, sha: pull.head.sha },
    base: { ref: pull.base.ref },
    files: await screened(integration, repo, files, attempt),
    ...(checks as Args),
  };
  return { outcome: 'done', result };
}

/** Decodes GitHub's answer about a path. Download links are left out, since those of a private file hold a token. */
export function asFile(outcome: Outcome, wanted: unknown): Outcome {
  if (outcome.outcome !== 'done') return outcome;
  if (Array.isArray(outcome.result)) {
    const entries = (outcome.result as Args[]).map(({ name, type }) => ({ name, type }));
    return { outcome: 'done', result: { path: wanted, entries } };
  }
  const { type, path, sha, size, encoding, content } = outcome.result as Record<string, string>;
  // GitHub answers for a symbolic link with its target, which was not judged.
  if (type !== 'file' || path !== wanted)
    return {
      outcome: 'failed',
      reason: 'That path is a link or a submodule. Ask for the file that it leads to.',
    };
  if (encoding !== 'base64') return { outcome: 'failed', reason: 'That file is larger than 1 MB.' };
  const bytes = Buffer.from(content!, 'base64');
  const shown = isUtf8(bytes) ? { content: bytes.toString() } : { base64: bytes.toString('base64') };
  return { outcome: 'done', result: { path, sha, size, ...shown } };
}
