import { createPrivateKey, type KeyObject } from 'node:crypto';
import { Problem } from '@charter/contracts';
import { SignJWT } from 'jose';
import type { Action, Binding } from '../../catalogue.ts';
import type { Args, ConnectorContext } from '../../connector.ts';
import type { ConfigOf } from '../../definitions/schema.ts';
import { bindRequest } from '../../http/action.ts';
import type { Peculiarities } from '../../http/connector.ts';
import { credentialsFrom, leaseToken } from '../../http/credentials.ts';
import type { Service } from '../../http/service.ts';
import { asFact } from '../../observation.ts';
import { Repository } from './api.ts';
import { markOf, readBack } from './read-back.ts';
import { asFile, readPullRequest } from './reads.ts';

const URL_BY_DEFAULT = 'https://api.github.com';
const HEADERS = {
  accept: 'application/vnd.github+json',
  'user-agent': 'charter',
  'x-github-api-version': '2022-11-28',
};

function keyFrom(pem: string): KeyObject {
  try {
    return createPrivateKey(pem.replaceAll('\\n', '\n'));
  } catch {
    throw new Problem('invalid', "A GitHub App's secret must be its private key, in PEM form.");
  }
}

function appCredentials(
  { app, secret, url }: ConfigOf<'github'>,
  context: ConnectorContext,
): Peculiarities['credentials'] {
  const { origin, pathname } = new URL(url ?? URL_BY_DEFAULT);
  const path = `${pathname.replace(/\/$/, '')}/app/installations/${app!.installation}/access_tokens`;
  return (dispatcher) =>
    credentialsFrom(context, secret, async (pem) => {
      const jwt = await new SignJWT({ iss: String(app!.id) })
        .setProtectedHeader({ alg: 'RS256' })
        .setIssuedAt('-1m')
        .setExpirationTime('9m')
        .sign(keyFrom(pem));
      context.conceal(jwt);
      const request = {
        origin,
        method: 'POST',
        path,
        headers: { ...HEADERS, authorization: `Bearer ${jwt}` },
      };
      return leaseToken(dispatcher, context, request, ({ token, expires_at }) => ({
        token,
        seconds: (Date.parse(String(expires_at)) - Date.now()) / 1000,
      }));
    });
}

function bindWrite(service: Service, args: Args, action: Action, repository: () => Repository): Binding {
  const { name } = action.definition;
  if (name === 'review' && args.event !== 'APPROVE' && !args.body)
    throw new Problem('invalid', '"body" is required unless the review approves.');
  const bound = name === 'review' || name === 'merge';
  const binding: Binding = {
    async send(attempt) {
      if (bound && (!args.sha || (attempt.observed?.head ?? args.sha) !== args.sha))
        return {
          outcome: 'failed',
          reason: "The pull request's head is not the commit that was seen. Read it again.",
        };
      const body = [args.body, markOf(attempt)].filter(Boolean).join('\n\n');
      return bindRequest(service, { ...args, body }, action).send(attempt);
    },
    settle: (attempt) => readBack(repository(), name, args, attempt),
  };
  if (bound) {
    binding.observe = async () => {
      const { head, base } = await repository().pullRequest(args.pr);
      return {
        args: { sha: head.sha, ...args },
        observed: { head: asFact(head.sha), base: asFact(base.ref) },
      };
    };
  }
  return binding;
}

/** It follows no redirects: the old name of a renamed repository would otherwise get round a rule on its new one. */
export function github(
  integration: string,
  config: ConfigOf<'github'>,
  context: ConnectorContext,
): Peculiarities {
  return {
    url: URL_BY_DEFAULT,
    headers: HEADERS,
    sharesRateLimit: true,
    ...(config.app && { credentials: appCredentials(config, context) }),
    bind(service, given, action) {
      const repo = (given.repo as string).toLowerCase();
      if (repo.endsWith('.git')) throw new Problem('invalid', 'Give "repo" as owner/name, without ".git".');
      const args: Args = { ...given, repo };
      const repository = (): Repository => new Repository(service, repo, action.timeout);
      switch (action.definition.name) {
        case 'read-pr':
          return { args, send: (attempt) => readPullRequest(integration, repository(), args, attempt) };
        case 'read-file': {
          const request = bindRequest(service, args, action);
          return { args, send: async (attempt) => asFile(await request.send(attempt), args.path) };
        }
        default:
          return { ...bindWrite(service, args, action, repository), args };
      }
    },
  };
}
