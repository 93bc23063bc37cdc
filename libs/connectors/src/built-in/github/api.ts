import LinkHeader from 'http-link-header';
import { valueAt } from '../../definitions/template.ts';
import { withQuery } from '../../http/credentials.ts';
import { headerOf } from '../../http/exchange.ts';
import type { Service } from '../../http/service.ts';
import { answerOf } from '../../observation.ts';

/** GitHub itself stops at 3,000 files. */
const MOST_PAGES = 30;

export interface PullRequest {
  number: number;
  title: string;
  body: string | null;
  state: string;
  draft: boolean;
  merged: boolean;
  mergeable: boolean | null;
  merge_commit_sha: string | null;
  changed_files: number;
  html_url: string;
  user: { login: string } | null;
  head: { ref: string; sha: string };
  base: { ref: string };
}

/** Reads from one repository, all within one deadline. They reject with a `Problem`. */
export class Repository {
  readonly #service: Service;
  readonly #path: string;
  readonly #deadline: number;

  constructor(service: Service, repo: string, timeout: number) {
    this.#service = service;
    this.#path = `/repos/${repo}`;
    this.#deadline = Date.now() + timeout;
  }

  async pullRequest(number: unknown): Promise<PullRequest> {
    const call = { method: 'GET', path: `${this.#path}/pulls/${number}` };
    return answerOf(await this.#service.send(call, false, this.#deadline), 'the pull request') as PullRequest;
  }

  /** Every page of a listing. `key` names the list where GitHub wraps it in an object. */
  async list<T>(path: string, what: string, key?: string): Promise<T[]> {
    const items: T[] = [];
    let target = withQuery(path, 'per_page=100');
    for (let page = 0; page < MOST_PAGES; page++) {
      const reply = await this.#service.request(
        { method: 'GET', path: this.#path + target },
        false,
        this.#deadline,
      );
      const answer = answerOf(this.#service.outcomeOf(reply, false), what);
      items.push(...((key ? valueAt(answer, key) : answer) as T[]));
      const next =
        'fault' in reply ? undefined : LinkHeader.parse(headerOf(reply, 'link') ?? '').rel('next')[0];
      if (!next) break;
      // Only the query is taken from the link, so the token stays with this host and this repository.
      target = path.split('?')[0] + new URL(next.uri).search;
    }
    return items;
  }
}
