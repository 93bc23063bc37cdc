import { type KeyObject, randomBytes } from 'node:crypto';
import { jwtVerify } from 'jose';
import { type Answer, type Loopback, type Received, startLoopback } from './loopback.ts';

interface Written {
  id: number;
  body?: string;
  [field: string]: unknown;
}

export interface Pull {
  title: string;
  /** Assign `newSha()` to push a commit. */
  head: string;
  base: string;
  merged: boolean;
  mergeable: boolean;
  files: { filename: string; previous_filename?: string; patch?: string }[];
  checks: { name: string; status: string; conclusion: string | null }[];
  comments: Written[];
  reviews: Written[];
}

export interface GitHub extends Loopback {
  token: string;
  /** `repo` is `owner/name` in lower case, here and below. */
  addPull(repo: string, number: number, pull?: Partial<Pull>): Pull;
  /** By `owner/name/path`. */
  files: Map<string, string>;
  issues: Written[];
}

export const newSha = (): string => randomBytes(20).toString('hex');

const refusal = (status: number, message: string): Answer => ({ status, body: { message } });

function page({ query, headers }: Received, items: unknown[], key?: string): Answer {
  const size = Math.min(100, Number(query.per_page ?? 30));
  const number = Number(query.page ?? 1);
  const shown = items.slice((number - 1) * size, number * size);
  const next = `http://${headers.host}/repositories/1/list?${new URLSearchParams({ ...query, page: `${number + 1}` })}`;
  return {
    headers: number * size < items.length ? { link: `<${next}>; rel="next"` } : {},
    body: key ? { total_count: items.length, [key]: shown } : shown,
  };
}

function collection(request: Received, items: Written[], more: object = {}): Answer {
  if (request.method === 'GET') return page(request, items);
  items.push({ id: items.length + 1, ...more, ...request.body });
  return { status: 201, body: items.at(-1) };
}

function aboutPull(request: Received, number: number, pull: Pull, part: string | undefined): Answer {
  const { title, merged, mergeable, head, base, files } = pull;
  const merge_commit_sha = merged ? [...head].reverse().join('') : null;
  if (part === 'comments') return collection(request, pull.comments);
  if (part === 'reviews') return collection(request, pull.reviews, { commit_id: head });
  if (part === 'files') {
    const defaults = { status: 'modified', additions: 1, deletions: 0 };
    return page(
      request,
      files.map((file) => ({ ...defaults, ...file })),
    );
  }
  if (part === 'merge') {
    if (merged || !mergeable) return refusal(405, 'Pull Request is not mergeable');
    if ((request.body?.sha ?? head) !== head) return refusal(409, 'Head branch was modified');
    pull.merged = true;
    return { body: { merged: true, sha: [...head].reverse().join('') } };
  }
  return {
    body: {
      ...{ number, title, merged, mergeable, merge_commit_sha, body: null, draft: false },
      state: merged ? 'closed' : 'open',
      changed_files: files.length,
      user: { login: 'octocat' },
      head: { ref: 'topic', sha: head },
      base: { ref: base },
    },
  };
}

/** A stand-in for GitHub's REST API. With `appKey`, it also trades a GitHub App's JWT for its token. */
export async function startGitHub(options: { token?: string; appKey?: KeyObject } = {}): Promise<GitHub> {
  const { token = 'ghp_stand_in_token', appKey } = options;
  const pulls = new Map<string, Pull>();
  const files = new Map<string, string>();
  const issues: Written[] = [];

  async function installationToken(jwt: string): Promise<Answer> {
    const claims = await jwtVerify(jwt, appKey!, { algorithms: ['RS256'] }).catch(() => undefined);
    if (!claims || claims.payload.exp! > Date.now() / 1000 + 600) return refusal(401, 'Bad JWT');
    return { status: 201, body: { token, expires_at: new Date(Date.now() + 3_600_000).toISOString() } };
  }

  const server = await startLoopback((request) => {
    const bearer = request.headers.authorization?.replace('Bearer ', '') ?? '';
    if (!request.headers['user-agent']) return refusal(403, 'A User-Agent header is required');
    if (request.path.endsWith('/access_tokens')) return installationToken(bearer);
    if (bearer !== token) return refusal(401, 'Bad credentials');

    const [, , owner, name, area, ...rest] = request.path.split('/').map(decodeURIComponent);
    const repo = `${owner}/${name}`.toLowerCase();
    const content = area === 'contents' ? files.get(`${repo}/${rest.join('/')}`) : undefined;
    if (content !== undefined) {
      const file = { type: 'file', path: rest.join('/'), sha: newSha(), size: Buffer.byteLength(content) };
      return { body: { ...file, encoding: 'base64', content: Buffer.from(content).toString('base64') } };
    }
    if (area === 'issues' && rest.length === 0)
      return collection(request, issues, { number: issues.length + 1 });
    if (area === 'commits') {
      const checks = [...pulls.values()].find(({ head }) => head === rest[0])?.checks ?? [];
      return rest[1] === 'status' ? page(request, [], 'statuses') : page(request, checks, 'check_runs');
    }
    const pull = pulls.get(`${repo}/${rest[0]}`);
    return pull ? aboutPull(request, Number(rest[0]), pull, rest[1]) : refusal(404, 'Not Found');
  });

  function addPull(repo: string, number: number, given: Partial<Pull> = {}): Pull {
    const pull: Pull = {
      ...{ title: 'A change', head: newSha(), base: 'main', merged: false, mergeable: true },
      ...{ files: [], checks: [], comments: [], reviews: [], ...given },
    };
    pulls.set(`${repo}/${number}`, pull);
    return pull;
  }
  return { ...server, token, addPull, files, issues };
}
